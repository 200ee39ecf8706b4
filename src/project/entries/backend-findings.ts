import type { LiveTable } from "../../backends/live-table";
import { backendObjection } from "../../backends/schema";
import { commandWrite, sqlWrite } from "../../backends/write";
import { finding, type Finding } from "../../config/finding";
import { writeEngine } from "../../engines/registry";
import type { Engine } from "../../model/connection";
import { parseTableName } from "../../sql/names";
import type { ProjectTable } from "../table";
import type { Analysed } from "./scripts";

export function liveTable({ sqlName, key, naming: { dialect, defaults } }: ProjectTable, engine: Engine): LiveTable {
  return { engine: writeEngine(engine), dialect, defaults, name: parseTableName(sqlName, dialect), key };
}

/** What the table's backend must refuse, as far as can be told before the templates have a run's values. */
export function backendFindings(
  table: ProjectTable,
  scripts: readonly Analysed[],
  engine: Engine | undefined,
): Finding[] {
  const { backend, command } = table.settings;
  if (backend.type === "passthrough" || engine === undefined) return [];
  const live = liveTable(table, engine);
  const judged = command || !isFinal(table, scripts) ? [] : scripts;
  const write = command
    ? commandWrite(command)
    : sqlWrite(judged.length > 0 ? judged.map(({ lineage }) => lineage.sketch.text) : [plainestWrite(table)], live);
  const objection = backendObjection(backend, write, live);
  if (!objection) return [];
  const { at, message } = objection;
  const script = at && judged[at.script];
  const place = script ? script.source.place(script.lineage.sketch.locateInSource(at.span)) : table.placeOf("backend");
  return [finding("cannot-run", place, message)];
}

/** Whether the engine will get these statements, whatever values their templates take. */
function isFinal({ settings: { writeMode }, lineage, key }: ProjectTable, scripts: readonly Analysed[]): boolean {
  const isWrapped =
    writeMode !== undefined && writeMode !== "opaque" && !lineage.sinks.some((sink) => sink.key === key);
  const isWhole = ({ lineage: { unresolved, sketch } }: Analysed): boolean =>
    unresolved.length === 0 && sketch.alternatives.length === 0 && !sketch.failure;
  return lineage.parsed && !isWrapped && scripts.every(isWhole);
}

/** Stands in for SQL that is not final: a backend that refuses even this will refuse that too. */
function plainestWrite({ sqlName, settings }: ProjectTable): string {
  return settings.writeMode === "replace" ? `CREATE TABLE ${sqlName} AS SELECT 1` : `INSERT INTO ${sqlName} SELECT 1`;
}
