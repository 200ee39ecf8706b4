import type { ContextRows } from "../model/plan";
import type { Session } from "../model/session";

/** Whether the database has a row in this context. Rejects when there is no such table. */
export async function hasRows(
  session: Session,
  { sqlName, partition }: ContextRows,
  signal: AbortSignal,
): Promise<boolean> {
  const query = `SELECT 1 AS found FROM ${sqlName}${partition ? ` WHERE (${partition}\n)` : ""} LIMIT 1`;
  return (await session.query(query, { maxRows: 1, readOnly: true, signal })).rows.length > 0;
}

export function isFound(session: Session, sqlName: string, signal: AbortSignal): Promise<boolean> {
  return session.columns(sqlName, { signal }).then(
    () => true,
    () => (signal.throwIfAborted(), false),
  );
}
