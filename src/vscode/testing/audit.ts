import * as vscode from "vscode";
import type { RunEvent, TableResult, TaskResult } from "../../model/event";
import type { OpenProject, Runner } from "../services";

export interface Audit {
  readonly project: OpenProject;
  readonly checks: readonly vscode.TestItem[];
  readonly flags: readonly string[];
  readonly token: vscode.CancellationToken;
}

/** Audits the tables of these checks, and reports each verdict to the test run. */
export async function auditChecks(
  runner: Runner,
  run: vscode.TestRun,
  { project, checks, flags, token }: Audit,
): Promise<void> {
  const idOf = (table: string | undefined, check: string | undefined): string => `${table}\n${check}`;
  const undecided = new Map(checks.map((item) => [idOf(item.parent?.id, item.id), item]));
  for (const item of checks) run.enqueued(item);

  function decide(table: TableResult, task: TaskResult): void {
    const item = undecided.get(idOf(table.table, task.subject));
    if (task.step !== "check" || !item) return;
    undecided.delete(idOf(table.table, task.subject));
    reportVerdict(run, item, table, task);
  }

  function onEvent(event: RunEvent): void {
    if (event.type === "table-ended") for (const task of event.result.tasks) decide(event.result, task);
    if (event.type !== "task-started" || event.task.step !== "check") return;
    const item = undecided.get(idOf(event.key.table, event.task.subject));
    if (item) run.started(item);
  }

  const tables = [...new Set(checks.flatMap(({ parent }) => parent?.id ?? []))];
  // With no names it audits every table, and thousands of names would not fit on a command line.
  const operands = tables.length === checks[0]?.parent?.parent?.children.size ? [] : tables;
  const outcome = await runner.execute(project, { command: ["audit"], flags, operands, token, onEvent });
  for (const item of undecided.values()) {
    if ("message" in outcome) run.errored(item, new vscode.TestMessage(outcome.message));
    else run.skipped(item);
  }
}

function reportVerdict(run: vscode.TestRun, item: vscode.TestItem, table: TableResult, task: TaskResult): void {
  const message = (text: string): vscode.TestMessage =>
    Object.assign(new vscode.TestMessage(text), {
      location: item.uri && item.range && new vscode.Location(item.uri, item.range),
    });
  const finding = [task.details, task.sql].filter(Boolean).join("\n\n");
  // The Testing view has no state for a warning, so only this line tells it from a pass.
  run.appendOutput(
    `${table.table} ${task.id}: ${task.status}${task.details ? `, ${task.details}` : ""}\r\n`,
    undefined,
    item,
  );
  switch (task.status) {
    case "warned":
    case "passed":
      return run.passed(item, task.milliseconds);
    case "failed":
      return run.failed(
        item,
        Object.assign(message(finding), { contextValue: "tollkeeperViolations" }),
        task.milliseconds,
      );
    case "errored":
      return run.errored(item, message(task.error ?? finding), task.milliseconds);
    case "skipped":
      return table.status === "cancelled" || !table.reason
        ? run.skipped(item)
        : run.errored(item, message(table.reason));
  }
}
