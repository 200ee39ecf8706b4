import * as vscode from "vscode";
import { coalesce } from "../coalesce";
import { registerCommands } from "../commands";
import type { Services, Target } from "../services";
import { isConfigDocument } from "../workspace/documents";
import { auditChecks } from "./audit";
import { checksUnder, syncItems } from "./check-items";

const SYNC_DELAY_MILLISECONDS = 300;

/** Each check is a test. Its items are built only once the Testing view or a config is looked at. */
export function registerTestExplorer(services: Services): void {
  const { extension, projects, runner, log } = services;
  const controller = vscode.tests.createTestController("tollkeeper", "Tollkeeper checks");
  let isWanted = false;
  let syncing = Promise.resolve();

  async function syncAll(): Promise<void> {
    const roots = projects.all().map(({ root }) => root);
    for (const [root] of [...controller.items]) if (!roots.includes(root)) controller.items.delete(root);
    for (const project of projects.all()) await syncItems(controller, project);
  }
  const sync = (): Promise<void> => (syncing = syncing.then(syncAll).catch((error: Error) => log.error(error)));
  const syncSoon = coalesce(SYNC_DELAY_MILLISECONDS, () => isWanted && sync());

  async function want(): Promise<void> {
    isWanted = true;
    await projects.current();
    await sync();
  }

  const audit =
    (flags: readonly string[]) => async (request: vscode.TestRunRequest, token: vscode.CancellationToken) => {
      await (isWanted ? syncing : want());
      const run = controller.createTestRun(request);
      const excluded = new Set(checksUnder(request.exclude ?? []));
      const chosen = checksUnder(request.include ?? [...controller.items].map(([, item]) => item));
      for (const project of projects.all()) {
        const checks = chosen.filter((item) => item.parent?.parent?.id === project.root && !excluded.has(item));
        if (checks.length > 0) await auditChecks(runner, run, { project, checks, flags, token });
      }
      run.end();
    };

  const wantForGutter = (editors: readonly vscode.TextEditor[]): void => {
    if (!isWanted && editors.some(({ document }) => isConfigDocument(document))) void want();
  };

  controller.resolveHandler = want;
  controller.createRunProfile(
    "Try checks, recording nothing",
    vscode.TestRunProfileKind.Run,
    audit(["--no-record"]),
    true,
  );
  controller.createRunProfile("Audit, revoking on failure", vscode.TestRunProfileKind.Run, audit([]), false);
  extension.subscriptions.push(
    controller,
    projects.onDidChangePipeline(syncSoon),
    vscode.window.onDidChangeVisibleTextEditors(wantForGutter),
  );
  wantForGutter(vscode.window.visibleTextEditors);
  registerCommands(services, {
    showTestRows({ test }: { test: vscode.TestItem }) {
      const target: Target = { root: test.parent?.parent?.id ?? "", table: test.parent?.id, check: test.id };
      return vscode.commands.executeCommand("tollkeeper.showFailedRows", target);
    },
  });
}
