import type { Steps } from "../../config/steps";
import { analyseColumns, type ColumnLineage } from "../../lineage/columns/analyse";
import type { CatalogTable } from "../../model/session";
import type { Codebase } from "../codebase";
import { isConfig } from "../config/entries";
import { scriptsIn, tableUsed } from "../scripts";
import { identityOf, type NamedTable } from "../tables";
import type { Variant } from "../variants";

/** A script's column lineage, with what the project and the catalogs know of the tables that it reads. */
export function traceColumns(codebase: Codebase, { script, tree }: Variant): ColumnLineage {
  const lineage =
    codebase.traced.get(tree) ?? analyseColumns(tree, { schema: (use) => schemaOf(codebase, tableUsed(use, script)) });
  codebase.traced.set(tree, lineage);
  return lineage;
}

/** Works out the columns of what a file reads. Behind a `*` may be a chain of any length, so this comes in steps. */
export function* learnSources({ project }: Codebase, file: string): Steps {
  for (const script of isConfig(file) ? [] : scriptsIn(project, file)) {
    for (const source of script.lineage.sources)
      yield* project.columnsInSteps(identityOf(project, tableUsed(source, script)));
  }
}

/** All of a table's columns, if they are known. The SQL comes first, since the database may be behind it. */
export function schemaOf(codebase: Codebase, table: NamedTable): readonly string[] | undefined {
  const { project } = codebase;
  return project.columnsOf(identityOf(project, table)) ?? inCatalog(codebase, table)?.columns.map(({ name }) => name);
}

export function typeOf(codebase: Codebase, table: NamedTable, column: string): string | undefined {
  return inCatalog(codebase, table)?.columns.find(({ name }) => isSameName(name, column))?.type || undefined;
}

function inCatalog({ catalogs }: Codebase, table: NamedTable): CatalogTable | undefined {
  return catalogs.map((catalog) => catalog.find(table)).find(Boolean);
}

/** Between files and configs, a column's quotes are not known. */
export function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
