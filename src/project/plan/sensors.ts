import type { ExecutionContext } from "../../model/context";
import type { SensorPlan } from "../../model/plan";
import { expandRanges } from "../../model/range";
import { Refusal } from "../../model/refusal";
import type { Project, ResolvedTable } from "../project";
import type { ContextTemplate, Sensor } from "../table";
import { contextFor, rendererFor } from "./rendering";
import { placed } from "./selection";

/** The signals that a table waits for when it is run in `context`, by a run with these pairs. */
export function planSensors(
  project: Project,
  { table, links }: ResolvedTable,
  pairs: ExecutionContext,
  context: ExecutionContext,
): SensorPlan[] {
  const render = rendererFor(project, table, { ...pairs, ...context });

  function ownContexts({ place }: Sensor, template: ContextTemplate): ExecutionContext[] {
    const values = Object.entries(template).map(([key, value]) => [key, render.value(value, place)] as const);
    try {
      return expandRanges(Object.fromEntries(values));
    } catch (error) {
      throw error instanceof Refusal ? new Refusal("project", placed(project, place, error.message)) : error;
    }
  }

  return links.sensors.flatMap((sensor) => {
    const source = sensor.inProject ? project.table(sensor.table) : undefined;
    const contexts = sensor.context
      ? ownContexts(sensor, sensor.context)
      : [source ? contextFor(project, source, pairs) : context];
    return contexts.map((awaited) => ({
      taskId: sensor.taskId,
      table: sensor.table,
      context: awaited,
      connectionId: source?.settings.connectionId,
      maxAgeSeconds: source?.settings.maxAgeSeconds,
    }));
  });
}
