import * as vscode from "vscode";
import type { TaskResult } from "../../model/event";
import { pointOf } from "../running/results";
import type { OpenProject, Services } from "../services";

/** Puts a run's errors on the lines that caused them, until the table runs again or the file is edited. */
export function registerEngineErrors({ projects, runner }: Services): void {
  projects.each((project) => {
    const collection = vscode.languages.createDiagnosticCollection();
    const errors = new Map<string, readonly TaskResult[]>();

    function show(table: string, tasks: readonly TaskResult[]): void {
      if (tasks.length === 0 && !errors.has(table)) return;
      if (tasks.length > 0) errors.set(table, tasks);
      else errors.delete(table);
      collection.clear();
      collection.set([...errors.values()].flat().flatMap((task) => entryOf(project, task)));
    }

    return vscode.Disposable.from(
      runner.onDidProgress((changed) => {
        if (changed.project !== project) return;
        const result = runner.progress(project, changed.table)?.result;
        // The task that a cancellation stopped is errored too, but no line caused that.
        const tasks = result?.status === "errored" ? result.tasks : [];
        show(
          changed.table,
          tasks.filter(({ status }) => status === "errored"),
        );
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length === 0 || !collection.has(document.uri)) return;
        const isElsewhere = ({ position }: TaskResult): boolean =>
          !position || project.uriOf(position.file).fsPath !== document.fileName;
        for (const [table, tasks] of errors) show(table, tasks.filter(isElsewhere));
      }),
      collection,
    );
  });
}

function entryOf(project: OpenProject, { id, error, position }: TaskResult): [vscode.Uri, vscode.Diagnostic[]][] {
  if (!position || !error) return [];
  // VS Code widens an empty range to the word that it is in.
  const diagnostic = new vscode.Diagnostic(new vscode.Range(pointOf(position), pointOf(position)), error);
  return [[project.uriOf(position.file), [Object.assign(diagnostic, { source: "Tollkeeper run", code: id })]]];
}
