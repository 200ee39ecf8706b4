import { openConnection, type ConnectionOptions } from "../connections/open";
import type { TableResult } from "../model/event";
import type { RunPlan } from "../model/plan";
import type { Connection } from "../model/session";
import { planRun, type RunRequest } from "../project/plan/run-plan";
import type { Project } from "../project/project";
import { openSignalStore } from "../signals/open";
import { changesStore } from "./routes";
import { runPlan, type RunOptions } from "./run";

export type ProjectRunOptions = RunRequest & RunOptions & Pick<ConnectionOptions, "askPassword">;

/** Plans a run of a project's tables, opens its store and connections, runs it and closes them again. */
export async function runProject(project: Project, options: ProjectRunOptions): Promise<TableResult[]> {
  return runOnProject(project, planRun(project, { ...options, checksOnly: options.mode.kind === "audit" }), options);
}

export async function runOnProject(
  project: Project,
  plan: RunPlan,
  options: ProjectRunOptions,
): Promise<TableResult[]> {
  const { root, env } = project;
  const { mode, askPassword } = options;

  const connections = new Map<string, Connection>();
  const connection = (id: string, use = "tables"): Connection => {
    const key = `${use} ${id}`;
    if (!connections.has(key))
      connections.set(key, openConnection(project.connectionSettings(id), { root, env, askPassword }));
    return connections.get(key)!;
  };
  const access = changesStore(mode) ? "write" : "read";
  const store = await openSignalStore(project.storeLocation(), { root, access, env, askPassword });
  try {
    return await runPlan(plan, { store, connection, env }, options);
  } finally {
    await Promise.allSettled([store, ...connections.values()].map((resource) => resource.close()));
  }
}
