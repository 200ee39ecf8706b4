import { describeOperation } from "./operation";
import type { Passage } from "./passage";
import { signalKeyOf, tasksOf } from "./task-log";

/** Reports what each task would wait for or run, and touches nothing. */
export function rehearse({ plan, tasks }: Passage): Promise<"planned"> {
  const status = "skipped";
  for (const { id } of tasksOf(plan).filter(({ step }) => step === "wait")) {
    tasks.end(id, { status, waitsFor: plan.sensors.filter(({ taskId }) => taskId === id).map(signalKeyOf) });
  }
  if (plan.write) tasks.end(plan.write.taskId, { status, sql: describeOperation(plan.write.operation, plan.sqlName) });
  for (const { taskId, check } of plan.checks) tasks.end(taskId, { status, sql: check.sql(plan.sqlName) });
  return Promise.resolve("planned");
}
