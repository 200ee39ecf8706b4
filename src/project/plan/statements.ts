import { engineNamed } from "../../engines/registry";
import { analyseScript } from "../../lineage/tables";
import type { PlannedStatement } from "../../model/plan";
import type { FilePosition } from "../../model/text";
import { parseTableName } from "../../sql/names";
import { splitScripts } from "../../sql/split";
import type { Project } from "../project";
import type { ProjectTable } from "../table";
import type { Renderer } from "./rendering";
import type { Setting } from "./setting";

/** G7: the user's statements, rendered and split and otherwise as they are. */
export function userStatements(project: Project, table: ProjectTable, render: Renderer): PlannedStatement[] {
  const scripts = table.scripts.map((source) => render.script(source));
  const split = splitScripts(
    scripts.map(({ text }) => text),
    table.naming.dialect,
  );
  return scripts.flatMap((rendered, index) => {
    return split[index]!.map(({ text, span }) => ({
      sql: text,
      locate(offset: number): FilePosition {
        const start = Math.min(span.start + offset, span.end - 1);
        return project.position(rendered.place({ start, end: start + 1 }));
      },
    }));
  });
}

/**
 * Adds what a `write` mode asks for around the user's statements, of which a bare SELECT is the last.
 * `inTransaction`: a backend has one open around the whole write.
 */
export function withWriteMode(
  statements: readonly PlannedStatement[],
  { project, table, engine, partition }: Setting,
  inTransaction: boolean,
): PlannedStatement[] {
  const target = table.sqlName;
  const mode = table.settings.writeMode;
  if (mode === undefined || mode === "opaque") return [...statements];

  const { rollsBack, replaceTable } = engineNamed(engine);
  const added = (sql: string): PlannedStatement => ({ sql, locate: () => project.position(table.placeOf("write")) });
  const analysis = { ...table.naming, ownTable: parseTableName(target, table.naming.dialect) };
  const lineages = statements.map(({ sql }) => analyseScript(sql, analysis));
  const ownsTransactions = inTransaction || lineages.some((one) => one.transactionControl.length > 0);
  const atomically = (kind: "dml" | "ddl", steps: PlannedStatement[]): PlannedStatement[] =>
    rollsBack.includes(kind) && !ownsTransactions ? [added("BEGIN"), ...steps, added("COMMIT")] : steps;
  const emptyPartition = added(`DELETE FROM ${target} WHERE (${partition ?? ""}\n)`);

  // A CREATE TABLE IF NOT EXISTS may come first, so the partition is emptied only just before the rows arrive.
  const fills = lineages.map(({ sinks }) =>
    sinks.some(({ key, created }) => !created && (key === table.key || table.lineage.sinks.length === 1)),
  );
  if (mode === "replace_partition" && fills.includes(true)) {
    const [first, end] = [fills.indexOf(true), fills.lastIndexOf(true) + 1];
    const replacing = atomically("dml", [emptyPartition, ...statements.slice(first, end)]);
    return [...statements.slice(0, first), ...replacing, ...statements.slice(end)];
  }

  const setUp = statements.slice(0, -1);
  const query = statements.at(-1)!;
  const insert = prefixed(`INSERT INTO ${target}\n`, query);
  if (mode === "append") return [...setUp, insert];
  if (mode === "replace_partition") return [...setUp, ...atomically("dml", [emptyPartition, insert])];
  if (replaceTable) return [...setUp, prefixed(`${replaceTable(target)}\n`, query)];
  const drop = { ...added(`DROP TABLE IF EXISTS ${target}`), explain: withoutCascadeHint };
  const rebuild = [drop, prefixed(`CREATE TABLE ${target} AS\n`, query)];
  return [...setUp, ...atomically("ddl", rebuild)];
}

/** The engine advises CASCADE, which the user cannot add to this DROP, and which would take their views with it. */
function withoutCascadeHint(message: string): string {
  const advice = `"write": "replace" drops the table. To keep it, set "backend": "swap", or write a DELETE and an INSERT.`;
  return message.replace(/\n.*\bDROP\b.*\bCASCADE\b.*$/, `\n${advice}`);
}

function prefixed(prefix: string, statement: PlannedStatement): PlannedStatement {
  return { sql: prefix + statement.sql, locate: (offset) => statement.locate(Math.max(0, offset - prefix.length)) };
}
