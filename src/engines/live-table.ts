import type { BackendTable } from "../backends/engine";
import type { PlanNaming } from "../model/plan";
import { dialectNamed } from "../sql/dialect";
import { parseTableName, tableKey } from "../sql/names";
import { backendEngine } from "./registry";

/** A table as its config names it, with its engine. */
export function liveTable(naming: PlanNaming, sqlName: string): BackendTable {
  const dialect = dialectNamed(naming.dialect);
  const name = parseTableName(sqlName, dialect);
  const { defaults } = naming;
  return { engine: backendEngine(naming.engine), dialect, defaults, name, key: tableKey(name, dialect, defaults) };
}
