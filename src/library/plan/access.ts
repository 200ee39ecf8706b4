import limitTo from "p-limit";
import type { ExecutionContext } from "../../model/context";
import type { Session } from "../../model/session";
import type { ReadAccess, WriteAccess } from "../database";

const MAX_ROWS = 100_000;

export function readAccess(session: Session, signal: AbortSignal, executionCtx: ExecutionContext): ReadAccess {
  const { query, count } = writeAccess(session, signal, executionCtx, true);
  return { executionCtx, signal, query, count };
}

export function writeAccess(
  session: Session,
  signal: AbortSignal,
  executionCtx: ExecutionContext,
  strict = false,
): WriteAccess {
  // A session takes one call at a time, and users reach for Promise.all.
  const inTurn = limitTo(1);
  return {
    executionCtx,
    signal,
    execute: async (sql) => void (await inTurn(() => session.execute(sql, { signal }))),
    count: async (sql) =>
      (await inTurn(() => session.count(sql, { signal, readOnly: true, strict, maxRows: 0 }))).count,
    async query(sql) {
      const found = await inTurn(() => session.query(sql, { signal, readOnly: true, strict, maxRows: MAX_ROWS }));
      if (found.truncated) throw new Error(`The query has more than ${MAX_ROWS} rows. Count or aggregate them in SQL.`);
      return found.rows.map((row) => Object.fromEntries(found.columns.map(({ name }, index) => [name, row[index]!])));
    },
  };
}
