import { positionsIn } from "../model/text";
import { dialectNamed } from "../sql/dialect";
import { displayName } from "../sql/names";
import { hasTemplate } from "../templates/scan";
import { templateVariables } from "../templates/variables";
import type { TableUse } from "./script-lineage";
import { analyseTemplate, type TemplatedLineage } from "./templated";

export interface LineageOptions {
  /** One of sqlglot's names. With none, or an unknown one, a permissive common dialect applies. */
  readonly dialect?: string | null;
  /** What templates may use. A table whose name depends on anything else is left out. */
  readonly variables?: Readonly<Record<string, unknown>>;
}

export interface LineageResult {
  readonly sources: ReadonlySet<string>;
  readonly sinks: ReadonlySet<string>;
}

/** The tables that a script reads and writes. */
export function extractLineage(sql: string, options: LineageOptions = {}): LineageResult {
  const { sources, sinks } = analyseOrThrow(sql, options);
  const names = (tables: readonly TableUse[]): Set<string> => new Set(tables.map(({ name }) => displayName(name)));
  return { sources: names(sources), sinks: names(sinks) };
}

function analyseOrThrow(sql: string, { dialect, variables }: LineageOptions): TemplatedLineage {
  if (!/\S/.test(sql ?? "")) throw new Error("SQL string is empty");
  if (!variables && hasTemplate(sql)) {
    throw new Error("SQL contains Jinja template expressions; provide explicit sources/sinks");
  }
  const lineage = analyseTemplate(sql, {
    dialect: dialectNamed(dialect ?? undefined),
    variables: templateVariables({ variables: variables ?? {} }),
    evaluate: true,
    template: Boolean(variables),
  });
  const failure = lineage.problems.find(({ code }) => lineage.sketch.failure ?? code === "parse-failed");
  if (!failure) return lineage;
  const { line, column } = positionsIn(sql)(failure.span.start);
  throw new Error(`Failed to parse SQL: ${failure.message.replace(/\.$/, "")} at line ${line}, column ${column}`);
}
