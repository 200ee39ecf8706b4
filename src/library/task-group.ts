import type { TableResult, Task } from "../model/event";
import type { Backend } from "./backends";
import type { Check } from "./checks";
import { unlessFailed } from "./gate-error";
import { SqlOperator, type Operator } from "./operators";
import type { ContextOptions, GateOptions, PipelineOptions, TaskOptions } from "./options";
import { outlineOf } from "./plan/outline";
import { runTables, runTask } from "./plan/run";
import { StagingStrategy, StrategyRegistry } from "./strategies";

interface GroupOptions extends GateOptions {
  readonly table: string;
  /** The tables to wait for. Omit it to parse them from the SQL; `[]` waits for nothing. */
  readonly sources?: readonly (
    string | { readonly table: string; readonly executionCtx?: ContextOptions; readonly optional?: boolean }
  )[];
  /** The write when there is no operator. Beside a command or a function, it only gives lineage. */
  readonly sql?: string;
  /** The default is `SqlPassthroughBackend`. */
  readonly backend?: Backend;
  /** The default is `tollkeeper_<table>`. */
  readonly groupId?: string;
}

export interface TaskGroupOptions extends GroupOptions {
  /** Its class needs a strategy. With neither this nor `sql`, something else loads the table and the group audits it. */
  readonly operator?: Operator;
  readonly checks?: readonly Check[];
}

export interface SqlTaskGroupOptions extends GroupOptions {
  readonly sqlOperator?: SqlOperator;
  readonly dqChecks?: readonly Check[];
}

/** One table's way through the gate: its sensors, write, checks, publish and signal. */
export class TollkeeperTaskGroup {
  readonly options: TaskGroupOptions;
  readonly groupId: string;
  /** In gate order. */
  readonly tasks: readonly Task[];
  /** Pairs of task ids, of which the first must end before the second starts. */
  readonly edges: readonly (readonly [upstream: string, downstream: string])[];

  /** Throws a `Refusal` for what `tollkeeper check` calls an error, such as SQL that writes another table. */
  constructor(options: TaskGroupOptions) {
    this.options = options;
    ({ groupId: this.groupId, tasks: this.tasks, edges: this.edges } = outlineOf(options));
  }

  /** Gives one result for each context. Rejects with a `GateError` when the gate says no. */
  run(options?: PipelineOptions): Promise<TableResult[]> {
    return runTaskGroups([this], options);
  }

  /** Runs one task, for a scheduler of your own. Tasks may run in different processes. */
  async runTask(taskId: string, options: TaskOptions): Promise<TableResult> {
    return unlessFailed([await runTask(this.options, { kind: "task", taskId }, options)])[0]!;
  }
}

/** A group around any operator. */
export function tollkeeperTaskGroup(options: TaskGroupOptions): TollkeeperTaskGroup {
  return new TollkeeperTaskGroup(options);
}

/** A group around SQL, which needs no strategy. Unless a backend stages it elsewhere, the SQL runs as it is. */
export function tollkeeperSqlTaskGroup({
  sqlOperator,
  dqChecks,
  ...options
}: SqlTaskGroupOptions): TollkeeperTaskGroup {
  if (!sqlOperator && options.sql === undefined) throw new TypeError(`${options.table} needs sqlOperator or sql.`);
  if ("checks" in options) throw new TypeError("A SQL task group takes its checks as dqChecks.");
  const strategies = new StrategyRegistry();
  strategies.register(SqlOperator, StagingStrategy);
  return new TollkeeperTaskGroup({ strategies, ...options, operator: sqlOperator, checks: dqChecks });
}

/** Runs groups in lineage order, and independent ones side by side. They must have the same store and root. */
export async function runTaskGroups(
  groups: readonly TollkeeperTaskGroup[],
  { dryRun, missing, noWait, ...options }: PipelineOptions = {},
): Promise<TableResult[]> {
  const tables = groups.map((group) => group.options);
  return tables.length === 0
    ? []
    : unlessFailed(await runTables(tables, { kind: "run", dryRun, missing, noWait }, options));
}
