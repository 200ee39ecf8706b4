import type { ExecutionContext } from "../../model/context";
import { refuseOddValues } from "../../model/context-values";
import type { RunPlan, SensorPlan } from "../../model/plan";
import { expandRanges } from "../../model/range";
import { Refusal } from "../../model/refusal";
import { signalId, type SignalKey } from "../../model/signal";
import type { Project, ResolvedTable } from "../project";
import type { ProjectTable } from "../table";
import { refuseOddPairs, type PairsFrom } from "./pairs";
import { contextFor } from "./rendering";
import { refuseOnProblems, selectTables, unattributedProblems, type Selection } from "./selection";
import { planSensors, together, withMergedReads } from "./sensors";
import { intoStages, type Job } from "./stages";
import { planTable, type Overrides } from "./table-plan";

export interface RunRequest extends Selection, Overrides {
  /** The `--ctx` pairs. A value may be a range. */
  readonly context?: Readonly<Record<string, string>>;
  readonly pairsFrom?: PairsFrom;
}

/** Tables times contexts. Each is rendered before the run starts. */
const MAX_JOBS = 200_000;

interface TableJob extends Job {
  readonly askedBy: number[];
  readonly needs: SignalKey[];
  readonly sensors: Map<string, SensorPlan>;
  readonly after: SignalKey[];
}

/** Throws a Refusal if a selected table has an error, or cannot be rendered for one of the contexts. */
export function planRun(project: Project, request: RunRequest): RunPlan {
  const contexts = expandRanges(request.context ?? {});
  contexts.forEach(refuseOddValues);
  const tables = selectTables(project, request);
  if (tables.length * contexts.length > MAX_JOBS) {
    const size = `${tables.length} tables in ${contexts.length} contexts`;
    throw new Refusal("usage", `${size} is past the limit of ${MAX_JOBS} for one run. Split the range.`);
  }
  const resolved = contexts.map((pairs) => new Map(tables.map(({ name }) => [name, project.resolve(name, pairs)])));
  const problems = resolved.flatMap((byName) => [...byName.values()].flatMap((table) => table.problems));
  const stray = request.tables?.length ? [] : unattributedProblems(project);
  refuseOnProblems(project, [...stray, ...problems], request.strict);
  refuseOddPairs(project, request.context ?? {}, request.pairsFrom);

  const jobs = tables.flatMap((table) => jobsOf(project, table, contexts, resolved));
  const stages = intoStages(jobs, contexts.length).map((stage) =>
    stage.map(({ job, index }) => {
      const { context, after } = job;
      const runContexts = job.askedBy.map((asker) => contexts[asker]!);
      const placement = {
        context,
        after,
        runContexts,
        sensors: withMergedReads(job.sensors.values()),
        pairs: contexts[index]!,
      };
      return planTable(project, resolved[index]!.get(job.table)!, placement, request);
    }),
  );
  return { stages };
}

/** One job for each context of its own that the table has in this run, waiting for what any of the askers would. */
function jobsOf(
  project: Project,
  table: ProjectTable,
  contexts: readonly ExecutionContext[],
  resolved: readonly ReadonlyMap<string, ResolvedTable>[],
): TableJob[] {
  const jobs = new Map<string, TableJob>();
  for (const [index, pairs] of contexts.entries()) {
    const key = { table: table.name, context: contextFor(project, table, pairs) };
    if (table.settings.context && "ds" in key.context) refuseOddValues({ ds: key.context.ds });
    const job: TableJob = jobs.get(signalId(key)) ?? { ...key, askedBy: [], needs: [], sensors: new Map(), after: [] };
    jobs.set(signalId(key), job);
    job.askedBy.push(index);
    addSensors(project, job, planSensors(project, resolved[index]!.get(table.name)!, pairs, key.context));
  }
  return [...jobs.values()];
}

function addSensors(project: Project, job: TableJob, sensors: readonly SensorPlan[]): void {
  const added = sensors.filter((sensor) => !job.sensors.has(signalId(sensor)));
  // Of a table that each context rebuilds, only the last signal will still stand.
  const rebuilt = new Set(added.filter(({ table }) => project.table(table)?.replacesWhole).map(({ table }) => table));
  for (const [id, earlier] of rebuilt.size > 0 ? job.sensors : []) {
    if (!rebuilt.has(earlier.table)) continue;
    job.sensors.delete(id);
    job.after.push(earlier);
  }
  for (const sensor of added) {
    job.sensors.set(signalId(sensor), together(job.sensors.get(signalId(sensor)), sensor));
    job.needs.push(sensor);
  }
}
