import type { PlannedStatement } from "../model/plan";
import type { LiveTable } from "./live-table";
import { changes, hidesWrites, stepsOf } from "./steps";

/** G11: the statements that give a fresh session the time zone in which the script last writes its table. */
export function timeZoneSettings(statements: readonly PlannedStatement[], table: LiveTable): string[] {
  const { setsTimeZone, forSession } = table.engine.tables;
  const steps = stepsOf(statements, table);
  const last = steps.findLastIndex((step) => changes(step, table) || hidesWrites(step));
  const before = statements.slice(0, last < 0 ? undefined : last).map(({ sql }) => sql);
  const isSetting = (sql: string): boolean => setsTimeZone!.test(sql) && !/\b(global|persist)\b/i.test(sql);
  const variables = before.filter(isSetting).flatMap((sql) => sql.match(/(?<!@)@\w+/g) ?? []);
  const isNeeded = (sql: string): boolean => /^set\s+@\w/i.test(sql) && variables.some((name) => sql.includes(name));
  return before.filter((sql) => isSetting(sql) || isNeeded(sql)).map((sql) => forSession?.(sql) ?? sql);
}
