import type { RunEvent, TableResult, TaskResult } from "../model/event";
import type { Rows } from "../model/session";

export interface Masking {
  text(text: string): string;
  rows(rows: Rows): Rows;
  event(event: RunEvent): RunEvent;
  result(result: TableResult): TableResult;
}

/** Hides secrets that templates put into SQL or commands, wherever a report might repeat them. */
export function masking(secrets: readonly string[]): Masking {
  const longestFirst = secrets.filter(Boolean).sort((one, other) => other.length - one.length);
  const mask = (text: string): string =>
    longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
  const rows = (found: Rows): Rows => ({
    ...found,
    rows: found.rows.map((row) => row.map((value) => (typeof value === "string" ? mask(value) : value))),
  });
  const task = (result: TaskResult): TaskResult => ({
    ...result,
    sql: result.sql && mask(result.sql),
    error: result.error && mask(result.error),
    sample: result.sample && rows(result.sample),
  });
  const result = (table: TableResult): TableResult => ({ ...table, tasks: table.tasks.map(task) });
  return {
    text: mask,
    rows,
    result,
    event(event) {
      if (event.type === "output") return { ...event, text: mask(event.text) };
      if (event.type === "task-ended") return { ...event, result: task(event.result) };
      return event.type === "table-ended" ? { ...event, result: result(event.result) } : event;
    },
  };
}
