import type { Rows, Session } from "./session";

export interface Verdict {
  /** `warned` is a failure of a check with severity `warn`. */
  readonly outcome: "passed" | "warned" | "failed";
  readonly violations: number;
  /** For the store, such as "3 violations". Never quotes a row. */
  readonly details: string;
  /** The query that finds the violating rows. */
  readonly sql: string;
  readonly sample?: Rows;
}

/** A check with its templates rendered, ready to run. */
export interface RunnableCheck {
  readonly name: string;
  /** The query that it would run on this table, for a dry run or an error message. */
  sql(table: string): string;
  /** `table` is SQL that names the data to check. Rejects when the check cannot be carried out. */
  run(session: Session, table: string, signal: AbortSignal): Promise<Verdict>;
}
