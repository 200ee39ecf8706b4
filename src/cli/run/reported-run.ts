import { runProject, type ProjectRunOptions } from "../../gate/project-run";
import type { RunEvent, TableResult } from "../../model/event";
import { EXIT, type Outcome } from "../command";
import type { Invocation } from "../invocation";
import { openProject } from "../project";
import { runDocument } from "./document";
import { narrator } from "./narration";
import { liveProgress } from "./progress";
import { summaryLines } from "./summary";

/** Runs the gate, and tells the user and the editor what happens as it goes. */
export async function runReported(
  invocation: Invocation,
  options: ProjectRunOptions,
): Promise<Outcome & { readonly results: readonly TableResult[] }> {
  const { flags, report, editor } = invocation;
  const started = performance.now();
  const project = openProject(flags);
  const signal = invocation.cancellation();
  const narrate = narrator({ project, flags, mode: options.mode });
  const progress = report.isLive ? liveProgress(report, signal) : undefined;

  function onEvent(event: RunEvent): void {
    void editor?.send(event);
    progress?.follow(event);
    (progress ?? report).print(narrate(event));
  }

  const running = runProject(project, { ...options, signal, onEvent, askPassword: editor?.askPassword });
  const results = await running.finally(() => progress?.stop());
  report.print(summaryLines(results, options.mode, performance.now() - started));
  const exitCode = results.some(({ failsRun }) => failsRun) ? EXIT.saidNo : EXIT.fine;
  return { document: runDocument(results), exitCode, results };
}
