import type { Client, ClientConfig } from "pg";
import { LoginRefused } from "../../../model/driver";

export interface Target extends Omit<ClientConfig, "password"> {
  readonly password?: string;
  /** libpq's `channel_binding=require`. pg binds when it can, but does not insist. */
  readonly requiresBinding: boolean;
}

export async function logIn(PgClient: typeof Client, target: Target, signal: AbortSignal): Promise<Client> {
  let isBound = false;

  function insistOnBinding(): void {
    if (target.requiresBinding && !isBound) throw new Error("channel binding is required, and the server offers none");
  }

  /** Called only if the server wants one. */
  function password(): string {
    insistOnBinding();
    if (target.password === undefined) throw new LoginRefused("the server wants a password, and none is set");
    return target.password;
  }

  const client = new PgClient({ ...target, password }).on("error", () => undefined);
  client.connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    isBound = !!target.ssl && mechanisms.includes("SCRAM-SHA-256-PLUS");
  });
  const destroy = (): void => void client.connection.stream.destroy();
  signal.throwIfAborted();
  signal.addEventListener("abort", destroy);
  try {
    await client.connect();
    insistOnBinding();
    return client;
  } catch (error) {
    destroy();
    throw error;
  } finally {
    signal.removeEventListener("abort", destroy);
  }
}
