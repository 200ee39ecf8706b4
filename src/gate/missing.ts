import type { TablePlan } from "../model/plan";
import { signalId } from "../model/signal";
import type { Gate } from "./passage";
import { objectionTo } from "./upstream";

/** `--missing`: the plans of one stage that have to run. `later` gives a table's plans in the stages to come. */
export async function plansToRun(
  gate: Gate,
  stage: readonly TablePlan[],
  later: (table: string) => readonly TablePlan[],
): Promise<Set<TablePlan>> {
  const toRun = new Set<TablePlan>();
  const superseded = new Set<TablePlan>();
  for (const plan of stage) {
    const { signal, staleness, lastRun } = await gate.store.state(plan);
    if (signal && !staleness && !objectionTo(signal, plan, gate)) continue;
    const wasReplaced = !signal && plan.replacesWhole && lastRun?.status === "passed";
    (wasReplaced && (await anyPassed(gate, later(plan.table))) ? superseded : toRun).add(plan);
  }

  const byKey = new Map(stage.map((plan) => [signalId(plan), plan]));
  const sourcesOf = (plan: TablePlan): TablePlan[] => plan.sensors.flatMap((key) => byKey.get(signalId(key)) ?? []);
  const readers = new Map(stage.map((plan) => [plan, [] as TablePlan[]]));
  for (const plan of stage) for (const source of sourcesOf(plan)) readers.get(source)!.push(plan);

  // What runs makes its readers stale, and needs its sources back for this context.
  for (const plan of toRun) {
    for (const reader of readers.get(plan)!) toRun.add(reader);
    for (const source of sourcesOf(plan)) if (superseded.has(source)) toRun.add(source);
  }
  return toRun;
}

async function anyPassed({ store }: Gate, plans: readonly TablePlan[]): Promise<boolean> {
  for (const plan of plans) if ((await store.state(plan)).lastRun?.status === "passed") return true;
  return false;
}
