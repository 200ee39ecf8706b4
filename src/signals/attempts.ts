import type { Stage } from "../model/backend";
import type { SignalKey } from "../model/signal";
import { deleteWhere, upsert, type Sql } from "./database";
import type { Upstream } from "./links";
import { keyOf, stored, type StoredKey } from "./signal-rows";

/**
 * A write goes `writing` → `staged` → `publishing` → `visible` → `signalled`, and skips the middle two when it lands
 * in the table itself. An attempt that writes nothing is `auditing` until it is `signalled`.
 */
export type Phase = "writing" | "staged" | "publishing" | "visible" | "auditing" | "signalled";

/** One go at a table, with all that another process needs to carry it on. A table has one at a time (G3). */
export interface Attempt extends SignalKey {
  readonly id: string;
  readonly runId: string;
  readonly phase: Phase;
  readonly upstream: readonly Upstream[];
  readonly stage?: Stage;
}

interface AttemptRow extends StoredKey {
  readonly attempt_id: string;
  readonly run_id: string;
  readonly phase: Phase;
  readonly upstream: string;
  readonly stage: string | null;
}

export async function currentAttempt(sql: Sql, table: string): Promise<Attempt | undefined> {
  const [row] = await sql.all<AttemptRow>(
    `SELECT table_name, execution_ctx, attempt_id, run_id, phase, upstream, stage FROM tollkeeper_attempts
     WHERE table_name = ?`,
    [table],
  );
  if (!row) return undefined;
  return {
    ...keyOf(row),
    id: row.attempt_id,
    runId: row.run_id,
    phase: row.phase,
    upstream: JSON.parse(row.upstream) as Upstream[],
    stage: row.stage === null ? undefined : (JSON.parse(row.stage) as Stage),
  };
}

export function putAttempt(sql: Sql, attempt: Attempt): Promise<void> {
  const { table_name, execution_ctx } = stored(attempt);
  const values = {
    execution_ctx,
    attempt_id: attempt.id,
    run_id: attempt.runId,
    phase: attempt.phase,
    upstream: JSON.stringify(attempt.upstream),
    stage: attempt.stage ? JSON.stringify(attempt.stage) : null,
  };
  return upsert(sql, "tollkeeper_attempts", { table_name }, values);
}

export function voidAttempt(sql: Sql, table: string): Promise<void> {
  return deleteWhere(sql, "tollkeeper_attempts", { table_name: table });
}
