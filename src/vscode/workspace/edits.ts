import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { findProjectRoot } from "../../workspace/load";
import { isConfigDocument, isSqlDocument } from "./documents";
import { isWithin, pathIn } from "./paths";

const OTHER_SAVE_MILLISECONDS = 5000;

/** Busy folders that hold nothing of a project's. */
const NOISE = /(^|\/)(\.git|\.tollkeeper|node_modules)(\/|$)/;

/** The editor's text counts even when it is saved, since the editor evens out line endings and so moves offsets. */
function overridesDisk(document: vscode.TextDocument): boolean {
  return document.uri.scheme === "file" && (document.isDirty || isSqlDocument(document) || isConfigDocument(document));
}

export function openTexts(root: string): Map<string, string> {
  const documents = vscode.workspace.textDocuments.filter((one) => overridesDisk(one) && isWithin(root, one.fileName));
  return new Map(documents.map((document) => [pathIn(root, document.fileName), document.getText()]));
}

export function unsavedDocuments(root: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && document.uri.scheme === "file" && isWithin(root, document.fileName),
  );
}

/** Says whether the document ended up saved. */
export async function save(document: vscode.TextDocument): Promise<boolean> {
  if (await document.save()) return true;
  // VS Code declines while a save of its own is under way, as it is at the start of a test run.
  for (const deadline = Date.now() + OTHER_SAVE_MILLISECONDS; document.isDirty && Date.now() < deadline;)
    await sleep(50);
  return !document.isDirty;
}

/** Reports each change to a file under `root`: with the editor's text, or with `undefined` for "see the disk". */
export function followEdits(root: string, edit: (path: string, text: string | undefined) => void): vscode.Disposable {
  const report = (uri: vscode.Uri, document?: vscode.TextDocument): void => {
    const path = pathIn(root, uri.fsPath);
    if (uri.scheme !== "file" || !isWithin(root, uri.fsPath) || NOISE.test(path)) return;
    edit(path, document && overridesDisk(document) ? document.getText() : undefined);
  };
  const opened = (uri: vscode.Uri): vscode.TextDocument | undefined =>
    vscode.workspace.textDocuments.find((one) => one.uri.scheme === "file" && one.fileName === uri.fsPath);

  const watcher = vscode.workspace.createFileSystemWatcher(watchedPattern(root));
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate((uri) => report(uri, opened(uri))),
    watcher.onDidChange((uri) => report(uri, opened(uri))),
    watcher.onDidDelete((uri) => report(uri, opened(uri)?.isDirty ? opened(uri) : undefined)),
    vscode.workspace.onDidOpenTextDocument((document) => report(document.uri, document)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => report(document.uri, document)),
    vscode.workspace.onDidCloseTextDocument((document) => report(document.uri)),
  );
}

/** VS Code already watches the workspace. Outside it, a lone file's folder may be as large as a home directory. */
function watchedPattern(root: string): vscode.GlobPattern {
  if (vscode.workspace.getWorkspaceFolder(vscode.Uri.file(root))) return "**";
  return new vscode.RelativePattern(vscode.Uri.file(root), findProjectRoot(root) ? "**" : "*");
}
