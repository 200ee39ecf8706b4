import { refuseOddValues } from "../model/context-values";
import type { TableResult, Task } from "../model/event";
import type { Backend } from "./backends";
import type { Check } from "./checks";
import { unlessFailed } from "./gate-error";
import { refuseUnknown, type OptionNames } from "./known-options";
import { SqlOperator, type Operator } from "./operators";
import { GATE_OPTIONS, PIPELINE_OPTIONS, TASK_OPTIONS } from "./options";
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
  /** The id of the write. The default is the operator's. */
  readonly taskId?: string;
  /** For a table with no write: repeat the checks until they pass or `sensorTimeout` ends. */
  readonly poll?: boolean;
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

const GROUP_OPTIONS: OptionNames<GroupOptions> = {
  ...GATE_OPTIONS,
  table: true,
  sources: true,
  sql: true,
  backend: true,
  groupId: true,
  taskId: true,
  poll: true,
};
const TASK_GROUP_OPTIONS: OptionNames<TaskGroupOptions> = { ...GROUP_OPTIONS, operator: true, checks: true };
const SQL_GROUP_OPTIONS: OptionNames<SqlTaskGroupOptions> = { ...GROUP_OPTIONS, sqlOperator: true, dqChecks: true };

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
    refuseUnknown("A task group", options, TASK_GROUP_OPTIONS);
    // On its way to the config, a value that is undefined would lose its key.
    refuseOddValues(options.executionCtx ?? {});
    this.options = options;
    ({ groupId: this.groupId, tasks: this.tasks, edges: this.edges } = outlineOf(options));
  }

  /** Gives one result for each context. Rejects with a `GateError` when the gate says no. */
  run(options?: PipelineOptions): Promise<TableResult[]> {
    return runTaskGroups([this], options);
  }

  /** Runs one task, for a scheduler of your own. Tasks may run in different processes. */
  async runTask(taskId: string, options: TaskOptions): Promise<TableResult> {
    refuseUnknown("A single task", options, TASK_OPTIONS);
    return unlessFailed([await runTask(this.options, { kind: "task", taskId }, options)])[0]!;
  }
}

/** A group around any operator. */
export function tollkeeperTaskGroup(options: TaskGroupOptions): TollkeeperTaskGroup {
  return new TollkeeperTaskGroup(options);
}

/** A group around SQL, which needs no strategy. Unless a backend stages it elsewhere, the SQL runs as it is. */
export function tollkeeperSqlTaskGroup(given: SqlTaskGroupOptions): TollkeeperTaskGroup {
  if ("checks" in given) throw new TypeError("A SQL task group takes its checks as dqChecks.");
  refuseUnknown("A SQL task group", given, SQL_GROUP_OPTIONS);
  const { sqlOperator, dqChecks, ...options } = given;
  if (!sqlOperator && options.sql === undefined) throw new TypeError(`${options.table} needs sqlOperator or sql.`);
  const strategies = new StrategyRegistry();
  strategies.register(SqlOperator, StagingStrategy);
  return new TollkeeperTaskGroup({ strategies, ...options, operator: sqlOperator, checks: dqChecks });
}

/** Runs groups in lineage order, and independent ones side by side. They must have the same store and root. */
export async function runTaskGroups(
  groups: readonly TollkeeperTaskGroup[],
  given: PipelineOptions = {},
): Promise<TableResult[]> {
  refuseUnknown("A run", given, PIPELINE_OPTIONS);
  const { dryRun, missing, noWait, ...options } = given;
  const tables = groups.map((group) => group.options);
  return tables.length === 0
    ? []
    : unlessFailed(await runTables(tables, { kind: "run", dryRun, missing, noWait }, options));
}
