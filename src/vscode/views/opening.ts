import * as vscode from "vscode";
import type { Place } from "../../model/text";
import { CONFIG_FILE } from "../../project/files";
import { registerCommands } from "../commands";
import type { OpenProject, Services } from "../services";
import { targetProject, targetTable, type CommandArgument } from "../targets";

export function registerOpening(services: Services): void {
  const { projects } = services;
  registerCommands(services, {
    async openTable(argument: CommandArgument) {
      const target = await targetTable(projects, argument);
      if (!target) return;
      const { project, table } = target;
      const file = table.files.findLast((path) => project.model.text(path) !== undefined);
      await (file === undefined
        ? reveal(project, table.placeOf())
        : vscode.window.showTextDocument(project.uriOf(file)));
    },
    async openEntry(argument: CommandArgument) {
      const target = await targetProject(projects, argument);
      if (!target) return;
      const { project, tables } = target;
      const table = tables[0] === undefined ? undefined : project.model.table(tables[0]);
      const checkName = argument && "check" in argument ? argument.check : undefined;
      const entry = table?.checks.find(({ spec }) => spec.name === checkName) ?? table;
      await reveal(project, entry?.placeOf() ?? { file: CONFIG_FILE, span: { start: 0, end: 0 } });
    },
  });
}

export async function reveal(project: OpenProject, place: Place): Promise<void> {
  const { uri, range } = project.locationOf(place);
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(range.start, range.start) });
}
