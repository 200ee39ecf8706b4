import { includes, isPartitioned, overlaps, type ExecutionContext } from "../model/context";
import type { WrittenTable } from "../model/plan";
import { describeKey, type SignalKey } from "../model/signal";
import { clearResults } from "./check-results";
import { currentRevision, deleteWhere, upsert, type Sql } from "./database";
import type { Upstream } from "./links";
import { overlappingRows } from "./overlapping";
import { removeSignal, tellDependants } from "./revocation";
import { keyOf, stored, touchedSignalRows, type StoredKey } from "./signal-rows";

/** A change to visible data, remembered so that an audit cannot vouch for half of one. `{}` is the whole table. */
export interface Write extends SignalKey {
  readonly finished: boolean;
  readonly upstream: readonly Upstream[];
}

interface WriteRow extends StoredKey {
  readonly ordinal: number;
  readonly finished: number;
  readonly upstream: string;
}

/** Whether a write can change the rows of this context. */
export function touches(written: Pick<WrittenTable, "context" | "replacesWhole">, context: ExecutionContext): boolean {
  return written.replacesWhole || overlaps(written.context, context);
}

/** G1: revokes every signal whose data the write can change, and records that it has begun. */
export async function openWrite(
  sql: Sql,
  written: WrittenTable,
  upstream: readonly Upstream[],
  runContexts: readonly ExecutionContext[],
): Promise<void> {
  const own = stored(written);
  for (const row of await touchedSignalRows(sql, written)) {
    const { context } = keyOf(row);
    const isOwn = row.execution_ctx === own.execution_ctx;
    await removeSignal(sql, row, isOwn ? "about to be written" : `about to be written as ${describeKey(written)}`);
    if (isOwn) continue;
    await clearResults(sql, row);
    const isSweptAway = !isPartitioned(written.context) || !overlaps(written.context, context);
    await tellDependants(sql, row, isSweptAway ? "none" : runContexts);
  }
  // Also with no signal standing: dependants may have outlived one that was swept away.
  await tellDependants(sql, own, runContexts);

  const reached = { table: written.table, context: written.replacesWhole ? {} : written.context };
  await putWrite(sql, { ...reached, finished: false, upstream });
}

export function finishWrite(sql: Sql, { table, context, replacesWhole }: WrittenTable): Promise<void> {
  const finish = "UPDATE tollkeeper_writes SET finished = 1 WHERE table_name = ? AND execution_ctx = ?";
  return sql.run(finish, Object.values(stored({ table, context: replacesWhole ? {} : context })));
}

/** Records a write as the latest, and forgets those that it covers. */
export async function putWrite(sql: Sql, write: Write): Promise<void> {
  const select = "SELECT table_name, execution_ctx FROM tollkeeper_writes";
  for (const row of await overlappingRows<StoredKey>(sql, select, write)) {
    if (includes(write.context, keyOf(row).context)) await deleteWhere(sql, "tollkeeper_writes", row);
  }
  await upsert(sql, "tollkeeper_writes", stored(write), {
    ordinal: await currentRevision(sql),
    finished: Number(write.finished),
    upstream: JSON.stringify(write.upstream),
  });
}

/** The writes that made a context's present rows, newest first, back to one that covered all of them. */
export async function writesBehind(sql: Sql, key: SignalKey): Promise<Write[]> {
  const select = "SELECT table_name, execution_ctx, ordinal, finished, upstream FROM tollkeeper_writes";
  const rows = await overlappingRows<WriteRow>(sql, select, key);
  const writes = [];
  for (const row of rows.sort((one, other) => other.ordinal - one.ordinal)) {
    const { table, context } = keyOf(row);
    writes.push({ table, context, finished: row.finished === 1, upstream: JSON.parse(row.upstream) as Upstream[] });
    if (includes(context, key.context)) break;
  }
  return writes;
}
