import * as vscode from "vscode";
import type { OpenProject, Services, Target } from "../services";
import { configuredProjects } from "../workspace/projects";

/** A row of a tree. VS Code hands it to the commands of its menu, so it is also their `Target`. */
export interface Row extends Target {
  /** Unique among its siblings, so that a refresh keeps what is expanded. */
  readonly key: string;
  readonly label: string;
  readonly look: Look;
  readonly expanded?: boolean;
  readonly children?: () => Row[] | Promise<Row[]>;
}

/** Tooltips and descriptions are plain text, never Markdown. */
export type Look = Pick<vscode.TreeItem, "description" | "iconPath" | "contextValue" | "command"> & {
  readonly tooltip?: string;
};

export interface Tree {
  readonly view: vscode.TreeView<Row>;
  readonly refresh: () => void;
}

/** A view of the configured projects: the rows of the only one, or a row for each. */
export function projectTree(
  { extension, projects }: Services,
  viewId: string,
  rowsOf: (project: OpenProject) => Row[] | Promise<Row[]>,
): Tree {
  const changed = new vscode.EventEmitter<undefined>();
  const ids = new WeakMap<Row, string>();

  function roots(): Row[] | Promise<Row[]> {
    const [first, ...others] = configuredProjects(projects);
    if (!first) return [];
    return others.length === 0 ? rowsOf(first) : [first, ...others].map((project) => projectRow(project, rowsOf));
  }

  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    async getChildren(parent) {
      const rows = (await (parent ? parent.children?.() : roots())) ?? [];
      for (const row of rows) ids.set(row, `${parent ? ids.get(parent) : row.root}\n${row.key}`);
      return rows;
    },
    getTreeItem: (row) => ({
      id: ids.get(row),
      label: row.label,
      collapsibleState: collapsibleState(row),
      ...row.look,
    }),
  };
  const view = vscode.window.createTreeView(viewId, { treeDataProvider });
  const refresh = (): void => changed.fire(undefined);
  extension.subscriptions.push(view, changed, projects.onDidChangePipeline(refresh));
  return { view, refresh };
}

function projectRow(project: OpenProject, rowsOf: (project: OpenProject) => Row[] | Promise<Row[]>): Row {
  const { root, name, environment } = project;
  return {
    root,
    key: root,
    label: name,
    expanded: true,
    look: {
      iconPath: new vscode.ThemeIcon("root-folder"),
      description: environment,
      tooltip: root,
      contextValue: "project",
    },
    children: () => rowsOf(project),
  };
}

function collapsibleState({ children, expanded }: Row): vscode.TreeItemCollapsibleState {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return !children ? None : expanded ? Expanded : Collapsed;
}

export function clickRuns(name: string, argument: unknown): vscode.Command {
  return { title: "Open", command: `tollkeeper.${name}`, arguments: [argument] };
}
