import os from "node:os";
import { invalidConnection } from "../../config/connection-url";
import type { Driver } from "../driver";
import { sslModeOf, tlsOptions } from "../tls";
import { openHttp } from "./http";
import { connectLink } from "./link";

export const trino: Driver = (settings, { root }) => {
  const { id, database, schema, user: named, options = {} } = settings;
  const host = (settings.host ?? "localhost").toLowerCase();
  const wantsTls = settings.port === 443 || settings.port === 8443 || !!settings.password || !!options.token;
  const sslMode = sslModeOf(settings, wantsTls ? "verify-full" : "disable");
  if (sslMode === "prefer") throw invalidConnection(id, "Trino cannot negotiate TLS, so sslmode cannot be prefer");
  const port = settings.port ?? (sslMode === "disable" ? 8080 : 443);
  const origin = `${sslMode === "disable" ? "http" : "https"}://${host.includes(":") ? `[${host}]` : host}:${port}`;
  // A token says who the user is.
  const user = named ?? (options.token ? undefined : os.userInfo().username);

  function authorization(password: string | undefined): string | undefined {
    if (options.token) return `Bearer ${options.token}`;
    return password && `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  }

  return {
    settings,
    identity: { engine: "trino", host, port, database, schema },
    hasLocks: false,
    account: options.token || sslMode === "disable" ? undefined : { engine: "trino", host, port, user: user! },
    async connect(password, signal) {
      const http = await openHttp(origin, tlsOptions(sslMode, settings, root), {
        Authorization: authorization(password),
        "X-Trino-User": user,
        "X-Trino-Source": options.source ?? "tollkeeper",
        "X-Trino-Time-Zone": options.timezone,
        "X-Trino-Client-Capabilities": "PATH,PARAMETRIC_DATETIME",
      });
      return connectLink(http, { catalog: database, schema }, signal);
    },
  };
};
