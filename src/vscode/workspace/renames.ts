import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Place } from "../../model/text";
import { isSidecar, stemOf } from "../../project/files";
import type { ProjectTable } from "../../project/table";
import type { OpenProject, Services } from "../services";
import { isWithin, pathIn } from "./paths";
import { configuredProjects } from "./projects";
import { slicer } from "./slices";

type Renames = vscode.FileWillRenameEvent["files"];

/** When files or folders are renamed in the editor, the configs that name them follow, and so do their sidecars. */
export function registerRenames({ extension, projects }: Services): void {
  let toSave: vscode.Uri[] = [];

  async function followingEdit(renames: Renames): Promise<vscode.WorkspaceEdit> {
    const edit = new vscode.WorkspaceEdit();
    for (const project of configuredProjects(projects)) await addEdits(edit, project, renames);
    const unsaved = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ fileName }) => fileName);
    toSave = edit
      .entries()
      .flatMap(([{ fsPath }]) => (unsaved.includes(fsPath) ? [] : vscode.Uri.file(destination(fsPath, renames))));
    return edit;
  }

  extension.subscriptions.push(
    vscode.workspace.onWillRenameFiles((event) => event.waitUntil(followingEdit(event.files))),
    // The rename is on disk at once, so a config that was left unsaved would name a file that is gone.
    vscode.workspace.onDidRenameFiles(async () => {
      for (const uri of toSave.splice(0)) await (await vscode.workspace.openTextDocument(uri)).save();
    }),
  );
}

async function addEdits(edit: vscode.WorkspaceEdit, project: OpenProject, renames: Renames): Promise<void> {
  const done = new Set<string>();
  const pause = slicer();
  for (const table of project.model.tables()) {
    const sidecar = sidecarMove(project, table, renames);
    if (sidecar) edit.renameFile(sidecar.oldUri, sidecar.newUri);
    for (const { file, place } of namedFiles(project, table)) {
      const id = `${place.file}:${place.span.start}`;
      const [target, config] = [file, place.file].map((one) => path.resolve(project.root, one)) as [string, string];
      const configTo = sidecar?.oldUri.fsPath === config ? sidecar.newUri.fsPath : destination(config, renames);
      const spelling = pathIn(path.dirname(configTo), destination(target, renames));
      if (done.has(id) || spelling === pathIn(path.dirname(config), target)) continue;
      done.add(id);
      const uri = sidecar?.oldUri.fsPath === config ? sidecar.newUri : project.uriOf(place.file);
      edit.replace(uri, project.locationOf(place).range, JSON.stringify(spelling));
    }
    await pause();
  }
}

function destination(file: string, renames: Renames): string {
  const rename = renames.find(({ oldUri }) => isWithin(oldUri.fsPath, file));
  return rename ? path.join(rename.newUri.fsPath, path.relative(rename.oldUri.fsPath, file)) : file;
}

/** Each file that an entry names, with the string that names it. A sidecar's own SQL file has no such string. */
function namedFiles({ model }: OpenProject, table: ProjectTable): { file: string; place: Place }[] {
  const scripts = table.files.map((file, index) => ({ file, place: table.placeOf("file", index) }));
  const checks = table.checks.flatMap(({ sql, placeOf }) =>
    sql && !sql.inline ? { file: sql.file, place: placeOf("file") } : [],
  );
  return [...scripts, ...checks].filter(({ place }) => model.text(place.file)?.[place.span.start] === '"');
}

function sidecarMove({ root }: OpenProject, table: ProjectTable, renames: Renames): Renames[number] | undefined {
  const sidecar = table.placeOf().file;
  const script = isSidecar(sidecar) ? table.files.find((file) => stemOf(file) === stemOf(sidecar)) : undefined;
  if (script === undefined) return undefined;
  const from = path.resolve(root, sidecar);
  const to = path.resolve(
    root,
    `${stemOf(pathIn(root, destination(path.resolve(root, script), renames)))}.tollkeeper.json`,
  );
  if (destination(from, renames) !== from || fs.existsSync(to)) return undefined;
  return { oldUri: vscode.Uri.file(from), newUri: vscode.Uri.file(to) };
}
