import type { ExecutionContext } from "../model/context";
import type { Value } from "../model/session";

/** What your own check is given. Its queries run on the gate's session, one at a time. */
export interface ReadAccess {
  readonly executionCtx: ExecutionContext;
  /** Aborts when the run is cancelled, its time is up or it has lost the table. */
  readonly signal: AbortSignal;
  /** A query's rows. More than 100,000 is an error. */
  readonly query: (sql: string) => Promise<Record<string, Value>[]>;
  /** Counts a query's rows in the database. */
  readonly count: (sql: string) => Promise<number>;
}

/** What your own operator or backend is given. The session holds the table's lock. */
export interface WriteAccess extends ReadAccess {
  /** Runs one statement. */
  readonly execute: (sql: string) => Promise<void>;
}
