import { Option } from "commander";
import { isRange } from "../../model/range";
import { Refusal } from "../../model/refusal";
import type { Command } from "../command";
import { contextOption, sensorOptions, takeOverOption } from "../options";
import { gateRequest, type GateFlags } from "../run/flags";
import { runReported } from "../run/reported-run";

interface TaskFlags extends GateFlags {
  readonly table: string;
  readonly runId: string;
  readonly once?: boolean;
}

/** EX_TEMPFAIL, on which a scheduler frees the worker and tries again later. */
const NOT_YET = 75;

export const task: Command<TaskFlags> = {
  usage: "task <id>",
  summary: "Run one task of one table, for a scheduler",
  details: "`run --dry-run` lists a table's task ids. A task may be retried, and never asks before it writes.",
  options: [
    new Option("--table <name>", "the table that the task belongs to").makeOptionMandatory(),
    new Option("--run-id <id>", "the same for all tasks of one run, and for no other run").makeOptionMandatory(),
    contextOption("execution context; repeatable"),
    new Option("--once", `a sensor looks once, and exits ${NOT_YET} if it must go on waiting`),
    ...sensorOptions(),
    takeOverOption(),
  ],
  async perform(invocation, [taskId], flags) {
    const range = Object.values(flags.ctx ?? {}).find(isRange);
    if (range !== undefined) throw new Refusal("usage", `A task runs in one context, and ${range} is a range.`);
    if (flags.runId.trim() === "") throw new Refusal("usage", "--run-id must not be empty.");

    const mode = { kind: "task", taskId: taskId!, once: flags.once } as const;
    const outcome = await runReported(invocation, { ...gateRequest([flags.table], flags), runId: flags.runId, mode });
    const isWaiting = outcome.results.some(({ status, tasks }) => status === "blocked" && tasks[0]?.step === "wait");
    return flags.once && isWaiting ? { ...outcome, exitCode: NOT_YET } : outcome;
  },
};
