import type { ConnectionSettings } from "../../model/connection";
import { isLoopback, sslModeOf, type SslMode } from "../../wire/tls";

/** The login sends a password as it is, so one that leaves this machine needs TLS. The user may have just typed it. */
export function sslModeFor(settings: ConnectionSettings, password: string | undefined): SslMode {
  const isExposed = !!password && !isLoopback(settings.host?.toLowerCase() ?? "localhost");
  return sslModeOf(settings, isExposed ? "verify-full" : "disable");
}
