import { spreadUrl } from "../config/connection-url";
import type { ConnectionSettings, DatabaseIdentity, Engine } from "../model/connection";
import type { Connection } from "../model/session";
import { csv } from "./csv/driver";
import type { Driver, Surroundings } from "./driver";
import { createLogin, type AskPassword } from "./login";
import { mysql } from "./mysql/driver";
import { createPool } from "./pool";
import { postgres } from "./postgres/driver";
import { createSession } from "./session";
import { snowflake } from "./snowflake/driver";
import { spark } from "./spark/driver";
import { sqlite } from "./sqlite/driver";
import { trino } from "./trino/driver";

const DRIVERS: Readonly<Record<Engine, Driver>> = { sqlite, postgres, mysql, trino, spark, snowflake };

export interface ConnectionOptions extends Surroundings {
  /** Called at most once, when the server wants a password and none is configured. */
  readonly askPassword?: AskPassword;
}

/** Loads no driver and connects to nothing until a session is acquired. Throws a Refusal for settings that are wrong. */
export function openConnection(settings: ConnectionSettings, options: ConnectionOptions): Connection {
  const engine = settings.type;
  const database = settings.csv ? csv(settings, options) : DRIVERS[engine](spreadUrl(settings), options);
  const login = createLogin(database, options.askPassword);
  const pool = createPool(login.connect, database.capacity);
  return {
    id: settings.id,
    engine,
    database: withOneLoopback(database.identity),
    protected: settings.protected,
    hasLocks: database.hasLocks,
    files: database.files,
    async acquire(signal) {
      const link = await pool.take(signal);
      return createSession({ link, engine, describe: login.describe, giveBack: () => pool.giveBack(link) });
    },
    close: () => pool.close(),
  };
}

/** Spelling this machine another way does not make its database another one. */
function withOneLoopback(identity: DatabaseIdentity): DatabaseIdentity {
  return identity.host === "localhost" || identity.host === "::1" ? { ...identity, host: "127.0.0.1" } : identity;
}
