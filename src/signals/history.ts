import type { ExecutionContext } from "../model/context";
import type { HistoryEntry, SignalKey, SignalState, TableStatus } from "../model/signal";
import type { Page } from "../model/signal-reader";
import { upsert, type Sql } from "./database";
import { keyOf, stored, type StoredKey } from "./signal-rows";

export function addHistory(sql: Sql, key: StoredKey, event: HistoryEntry["event"], details: string): Promise<void> {
  return sql.run(
    "INSERT INTO tollkeeper_history (table_name, execution_ctx, happened_at, event, details) VALUES (?, ?, ?, ?, ?)",
    [key.table_name, key.execution_ctx, Date.now(), event, details],
  );
}

export function putLastRun(sql: Sql, key: SignalKey, status: TableStatus): Promise<void> {
  return upsert(sql, "tollkeeper_runs", stored(key), { status, ended_at: Date.now() });
}

export async function lastRunOf(sql: Sql, key: SignalKey): Promise<SignalState["lastRun"]> {
  const [run] = await sql.all<{ status: TableStatus; ended_at: number }>(
    "SELECT status, ended_at FROM tollkeeper_runs WHERE table_name = ? AND execution_ctx = ?",
    Object.values(stored(key)),
  );
  return run && { status: run.status, endedAt: run.ended_at };
}

export async function readHistory(
  sql: Sql,
  table: string,
  { context, limit, offset = 0 }: Page & { context?: ExecutionContext },
): Promise<HistoryEntry[]> {
  const rows = await sql.all<StoredKey & Pick<HistoryEntry, "event" | "details"> & { happened_at: number }>(
    `SELECT table_name, execution_ctx, happened_at, event, details FROM tollkeeper_history
     WHERE table_name = ? ${context ? "AND execution_ctx = ?" : ""} ORDER BY id DESC LIMIT ? OFFSET ?`,
    [...(context ? Object.values(stored({ table, context })) : [table]), limit, offset],
  );
  return rows.map((row) => ({ ...keyOf(row), at: row.happened_at, event: row.event, details: row.details }));
}

/** Returns how many entries went. */
export async function pruneHistory(sql: Sql, before: number): Promise<number> {
  const older = "FROM tollkeeper_history WHERE happened_at < ?";
  const [counted] = await sql.all<{ entries: number }>(`SELECT count(*) AS entries ${older}`, [before]);
  await sql.run(`DELETE ${older}`, [before]);
  return counted?.entries ?? 0;
}
