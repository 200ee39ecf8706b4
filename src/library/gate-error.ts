import type { TableResult } from "../model/event";
import { describeKey } from "../model/signal";

/** The gate said no: a table failed under `stop`, errored, was blocked or was cancelled. */
export class GateError extends Error {
  override readonly name = "GateError";

  /** `results` has every table of the run, also those that passed. */
  constructor(readonly results: readonly TableResult[]) {
    super(
      results
        .filter(({ failsRun }) => failsRun)
        .map(describeEnd)
        .join("\n"),
    );
  }
}

export function unlessFailed(results: TableResult[]): TableResult[] {
  if (results.some(({ failsRun }) => failsRun)) throw new GateError(results);
  return results;
}

function describeEnd(result: TableResult): string {
  const error = result.tasks.find(({ status }) => status === "errored")?.error;
  return [`${describeKey(result)} ${result.status}`, ...new Set([result.reason, error])].filter(Boolean).join(": ");
}
