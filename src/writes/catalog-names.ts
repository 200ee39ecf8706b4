import type { Dialect } from "../sql/dialect";
import { foldCase, parseTableName, quoteString, sqlName, type NamePart } from "../sql/names";

/** A part of a name as a catalog spells it. */
export function catalogSpelling(part: NamePart, { tableCase }: Dialect): string {
  return tableCase === "insensitive" ? part.text : foldCase(part, tableCase);
}

/** The parts of a name from last to first, as string literals for a query on a catalog. */
export function literalsOf(table: string, dialect: Dialect): [name: string, schema?: string, database?: string] {
  const [name, schema, database] = parseTableName(table, dialect).parts.toReversed();
  const literal = (part: typeof name): string | undefined =>
    part && quoteString(catalogSpelling(part, dialect), dialect);
  return [literal(name)!, literal(schema), literal(database)];
}

export function unqualified(table: string, dialect: Dialect): string {
  return sqlName({ parts: parseTableName(table, dialect).parts.slice(-1) }, dialect);
}

/** A prefix for what lies in the same place as the table: its database (`depth` 2) or its schema (1). */
export function prefixOf(table: string, dialect: Dialect, depth: 1 | 2): string {
  const parts = parseTableName(table, dialect).parts.slice(0, -depth);
  return parts.length === 0 ? "" : `${sqlName({ parts }, dialect)}.`;
}

/** SQL that names the table with this key, whose parts are spelt as the catalog has them. */
export function nameOfKey(key: string, dialect: Dialect): string {
  return sqlName({ parts: parseTableName(key, dialect).parts.map(({ text }) => ({ text, quoted: true })) }, dialect);
}

/** The words of a definition, among which are the columns that it uses. */
export function wordsOf(sql: string): string[] {
  return [...sql.matchAll(/"([^"]*)"|`([^`]*)`|\[([^\]]*)\]|[\p{L}\p{N}_$]+/gu)].map(
    ([word, ...quoted]) => quoted.find((name) => name !== undefined) ?? word,
  );
}
