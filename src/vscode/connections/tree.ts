import * as vscode from "vscode";
import { openConnection } from "../../connections/open";
import { isFileEngine } from "../../engines/registry";
import { describeDatabase } from "../../model/connection";
import { messageOf } from "../../model/refusal";
import type { DeclaredConnection } from "../../project/project";
import type { OpenProject, Services, Target } from "../services";
import { projectTree, type Row } from "../views/tree";

export interface ConnectionTarget extends Target {
  readonly connection: string;
}

export function registerConnectionTree(services: Services): void {
  projectTree(services, "tollkeeper.connections", (project) =>
    project.model.connections.map((connection) => connectionRow(project, connection)),
  );
}

function connectionRow(project: OpenProject, declared: DeclaredConnection): Row & ConnectionTarget {
  const { id, type } = declared;
  const { description, isProtected = declared.protected } = whereItLeads(project, declared);
  return {
    root: project.root,
    connection: id,
    key: id,
    label: id,
    look: {
      iconPath: new vscode.ThemeIcon(isProtected ? "lock" : "database"),
      description,
      tooltip: isProtected ? `${description}\nProtected: a run asks before it writes.` : description,
      contextValue: isFileEngine(type) ? "connectionToFile" : "connectionToServer",
    },
  };
}

function whereItLeads(
  { root, model }: OpenProject,
  { id, type }: DeclaredConnection,
): { description: string; isProtected?: boolean } {
  if (!vscode.workspace.isTrusted) return { description: type };
  try {
    // Nothing connects until a session is asked for.
    const connection = openConnection(model.connectionSettings(id), { root, env: model.env });
    return { description: describeDatabase(connection.database), isProtected: connection.protected };
  } catch (error) {
    return { description: messageOf(error) };
  }
}
