import os from "node:os";
import { invalidConnection } from "../../config/connection-url";
import type { Driver } from "../driver";
import { sslModeOf, tlsOptions } from "../tls";
import { connectLink } from "./link";
import { openWire } from "./wire";

export const spark: Driver = (settings, { root }) => {
  const { id, port = 10_000, user = os.userInfo().username, database, schema, options = {} } = settings;
  const host = (settings.host ?? "localhost").toLowerCase();
  const sslMode = sslModeOf(settings, "disable");
  if (sslMode === "prefer") throw invalidConnection(id, "Spark cannot negotiate TLS, so sslmode cannot be prefer");
  const auth = options.auth?.toLowerCase() ?? "plain";
  if (!["plain", "none", "ldap", "custom", "nosasl"].includes(auth)) {
    throw invalidConnection(id, "auth must be plain or nosasl");
  }
  const namespace = [database, schema].filter((part) => part !== undefined);
  return {
    settings,
    identity: { engine: "spark", host, port, database: namespace.join(".") || "default" },
    hasLocks: false,
    account: { engine: "spark", host, port, user },
    async connect(password, signal) {
      const target = { host, port, user, password, sasl: auth !== "nosasl", tls: tlsOptions(sslMode, settings, root) };
      return connectLink(await openWire(target, signal), { user, namespace }, signal);
    },
  };
};
