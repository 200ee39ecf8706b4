import type { RunEvent, TableResult, TaskResult } from "../model/event";

export interface Masking {
  event(event: RunEvent): RunEvent;
  result(result: TableResult): TableResult;
}

/** Hides secrets that templates put into SQL or commands, wherever a report might repeat them. */
export function masking(secrets: readonly string[]): Masking {
  const longestFirst = secrets.filter(Boolean).sort((one, other) => other.length - one.length);
  if (longestFirst.length === 0) return { event: (event) => event, result: (result) => result };

  const mask = (text: string): string =>
    longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
  const task = (result: TaskResult): TaskResult => ({
    ...result,
    sql: result.sql && mask(result.sql),
    error: result.error && mask(result.error),
    sample: result.sample && {
      ...result.sample,
      rows: result.sample.rows.map((row) => row.map((value) => (typeof value === "string" ? mask(value) : value))),
    },
  });
  const result = (table: TableResult): TableResult => ({ ...table, tasks: table.tasks.map(task) });
  return {
    result,
    event(event) {
      if (event.type === "output") return { ...event, text: mask(event.text) };
      if (event.type === "task-ended") return { ...event, result: task(event.result) };
      return event.type === "table-ended" ? { ...event, result: result(event.result) } : event;
    },
  };
}
