import type { TableResult } from "../model/event";
import type { TablePlan } from "../model/plan";
import { Refusal } from "../model/refusal";
import { describeKey, signalId } from "../model/signal";

export interface Scheduled {
  readonly plan: TablePlan;
  /** Each of these comes earlier in the schedule. */
  readonly upstream: readonly TablePlan[];
}

/**
 * Orders one stage by lineage. A table also follows a source that it reads in another context, since that write might
 * revoke what it reads; but only waiting for the very same signal makes a cycle an error.
 */
export function inLineageOrder(plans: readonly TablePlan[]): Scheduled[] {
  const byTable = new Map(plans.map((plan) => [plan.table, plan]));
  const pending = new Map(plans.map((plan) => [plan, sourcesOf(plan, byTable)]));
  const readers = new Map(plans.map((plan) => [plan, [] as TablePlan[]]));
  for (const [plan, sources] of pending) for (const source of sources) readers.get(source)!.push(plan);

  const schedule = new Map<TablePlan, Scheduled>();
  const ready = plans.filter((plan) => pending.get(plan)!.size === 0);
  for (let next = 0; pending.size > 0; next++) {
    const plan = (ready[next] ??= breakCycle(pending));
    pending.delete(plan);
    schedule.set(plan, { plan, upstream: [...sourcesOf(plan, byTable)].filter((source) => schedule.has(source)) });
    for (const reader of readers.get(plan)!) {
      if (pending.get(reader)?.delete(plan) && pending.get(reader)!.size === 0) ready.push(reader);
    }
  }
  return [...schedule.values()];
}

/** Starts each table as soon as those before it have ended. */
export function runSchedule(
  schedule: readonly Scheduled[],
  run: (plan: TablePlan) => Promise<TableResult>,
): Promise<TableResult[]> {
  const endings = new Map<TablePlan, Promise<TableResult>>();
  for (const { plan, upstream } of schedule) {
    const turn = Promise.all(upstream.map((source) => endings.get(source)!));
    endings.set(
      plan,
      turn.then(() => run(plan)),
    );
  }
  return Promise.all(endings.values());
}

function sourcesOf(plan: TablePlan, byTable: ReadonlyMap<string, TablePlan>): Set<TablePlan> {
  return new Set(plan.sensors.flatMap(({ table }) => (table === plan.table ? [] : (byTable.get(table) ?? []))));
}

function breakCycle(pending: ReadonlyMap<TablePlan, ReadonlySet<TablePlan>>): TablePlan {
  for (const [plan, sources] of pending) {
    const awaited = new Set(plan.sensors.filter(({ optional }) => !optional).map(signalId));
    if (![...sources].some((source) => awaited.has(signalId(source)))) return plan;
  }
  throw new Refusal("project", `These tables wait on each other: ${[...pending.keys()].map(describeKey).join(", ")}.`);
}
