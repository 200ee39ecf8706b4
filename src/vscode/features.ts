import * as vscode from "vscode";
import { setContext } from "./commands";
import { registerConnections } from "./connections/register";
import { registerLanguage } from "./language/register";
import { registerPages } from "./pages/register";
import { registerDiagnostics } from "./problems/diagnostics";
import { registerEngineErrors } from "./problems/engine-errors";
import { registerSecondOpinion } from "./problems/second-opinion";
import { registerRunning } from "./running/register";
import { createRunner } from "./running/runner";
import type { Services } from "./services";
import { registerAirflowExport } from "./setup/export-airflow";
import { registerSetup } from "./setup/register";
import { registerSignalCommands } from "./signals/by-hand";
import { watchSignals } from "./signals/signals";
import { registerTestExplorer } from "./testing/register";
import { registerCodeLenses } from "./views/code-lenses";
import { registerOpening } from "./views/opening";
import { registerPipelineTree } from "./views/pipeline-tree";
import { registerSignalTree } from "./views/signal-tree";
import { registerStatusBar } from "./views/status-bar";
import { configuredProjects, watchProjects } from "./workspace/projects";
import { registerRenames } from "./workspace/renames";

const FEATURES: readonly ((services: Services) => void)[] = [
  registerDiagnostics,
  registerEngineErrors,
  registerSecondOpinion,
  registerRunning,
  registerCodeLenses,
  registerStatusBar,
  registerOpening,
  registerPipelineTree,
  registerSignalTree,
  registerSignalCommands,
  registerConnections,
  registerTestExplorer,
  registerRenames,
  registerSetup,
  registerAirflowExport,
  registerPages,
  registerLanguage,
];

/** Only registers. Projects are found and indexed afterwards, in slices. */
export function registerFeatures(extension: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Tollkeeper", { log: true });
  const projects = watchProjects(extension, log);
  const runner = createRunner(extension, log);
  const signals = watchSignals(extension, projects, runner);
  extension.subscriptions.push(
    projects.onDidChangePipeline(() => setContext("hasConfig", configuredProjects(projects).length > 0)),
    log,
  );
  for (const register of FEATURES) register({ extension, log, projects, signals, runner });
}
