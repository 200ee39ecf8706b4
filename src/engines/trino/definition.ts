import type { ConnectionSettings } from "../../model/connection";
import type { Database, Machine } from "../../model/driver";
import { dialectNamed } from "../../sql/dialect";
import { airflowNamespace, type EngineDefinition } from "../definition";
import { checkSql } from "./check-sql";
import { client } from "./client";
import { swap } from "./swap";
import { invalidConnection } from "../../wire/settings";
import { sslModeOf, TLS_OPTIONS, tlsOptions, type SslMode } from "../../wire/tls";
import { tables } from "./tables";

export const trino: EngineDefinition = {
  title: "Trino",
  schemes: ["trino", "https", "http"],
  options: [...TLS_OPTIONS, "connect_timeout", "token", "source", "timezone"],
  fields: ["host", "port", "user", "database", "schema"],
  federates: true,
  dialect: dialectNamed("trino"),
  checkSql,
  client,
  swap,
  tables,
  defaultOptions: (settings) => ({ sslmode: defaultSslMode(settings) }),
  fromAirflow(connection) {
    const { protocol, verify = "true", jwt__token: token } = connection.extra;
    const { timezone = connection.configured.options?.timezone } = connection.extra;
    const { database = "hive", schema } = airflowNamespace(connection);
    const encryption = /^false$/i.test(verify) ? "require" : "verify-full";
    const sslrootcert = /^(true|false)$/i.test(verify) ? undefined : verify;
    const sslmode = protocol && (protocol === "https" ? encryption : "disable");
    return { database, schema, options: { sslmode, sslrootcert, token, timezone } };
  },
  lineageNamesDatabase: true,
  driver,
};

function defaultSslMode({ port, password, options = {} }: ConnectionSettings): SslMode {
  return port === 443 || port === 8443 || password || options.token || options.sslrootcert ? "verify-full" : "disable";
}

function driver(settings: ConnectionSettings, machine: Machine): Database {
  const { id, database, schema, user: named, options = {} } = settings;
  const host = (settings.host ?? "localhost").toLowerCase();
  const sslMode = sslModeOf(settings, defaultSslMode(settings));
  if (sslMode === "prefer") throw invalidConnection(id, "Trino cannot negotiate TLS, so sslmode cannot be prefer");
  const port = settings.port ?? (sslMode === "disable" ? 8080 : 443);
  const origin = `${sslMode === "disable" ? "http" : "https"}://${host.includes(":") ? `[${host}]` : host}:${port}`;
  // A token says who the user is.
  const user = named ?? (options.token ? undefined : machine.userName());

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
      const { openHttp, connectLink } = await import("./runtime");
      const http = await openHttp(origin, tlsOptions(sslMode, settings, machine), {
        Authorization: authorization(password),
        "X-Trino-User": user,
        "X-Trino-Source": options.source ?? "tollkeeper",
        "X-Trino-Time-Zone": options.timezone,
        "X-Trino-Client-Capabilities": "PATH,PARAMETRIC_DATETIME",
      });
      return connectLink(http, { catalog: database, schema }, signal);
    },
  };
}
