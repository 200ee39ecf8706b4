import os from "node:os";
import { portNumber } from "../../config/connection-url";
import type { Driver } from "../driver";
import { sslModeOf, tlsOptions } from "../tls";
import { connectLink } from "./link";
import { openWire, type Wire } from "./wire";

export const mysql: Driver = (given, { root, env }) => {
  const settings = { ...given, password: given.password ?? (env.MYSQL_PWD || undefined) };
  const { unix_socket: socketPath } = settings.options ?? {};
  const host = socketPath ?? (settings.host ?? (env.MYSQL_HOST || "localhost")).toLowerCase();
  const port = settings.port ?? portNumber(settings.id, env.MYSQL_TCP_PORT) ?? 3306;
  const user = settings.user ?? os.userInfo().username;
  const database = settings.database ?? settings.schema;
  const sslMode = sslModeOf(settings, socketPath ? "disable" : "prefer");

  async function open(password: string | undefined, signal: AbortSignal): Promise<Wire> {
    const target = { host, port, socketPath, user, password, database };
    const tls = tlsOptions(sslMode, settings, root);
    try {
      return await openWire({ ...target, ssl: tls && { ...tls, verifyIdentity: sslMode === "verify-full" } }, signal);
    } catch (error) {
      if (sslMode !== "prefer" || (error as { code?: string }).code !== "HANDSHAKE_NO_SSL_SUPPORT") throw error;
      return openWire(target, signal);
    }
  }

  return {
    settings,
    identity: { engine: "mysql", host, port, database },
    hasLocks: true,
    account: { engine: "mysql", host, port, user },
    connect: (password, signal) => connectLink((limit) => open(password, limit), signal),
  };
};
