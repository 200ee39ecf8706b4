import { createHash } from "node:crypto";
import type { TableUse } from "../lineage/script-lineage";
import type { Dialect } from "../sql/dialect";
import { foldCase, quoteString, sqlName, type NameDefaults, type NamePart, type TableName } from "../sql/names";
import type { WriteEngine } from "./engine";

/** The table that readers see. */
export interface LiveTable {
  readonly engine: WriteEngine;
  readonly dialect: Dialect;
  readonly defaults: NameDefaults;
  readonly name: TableName;
  readonly key: string;
}

/** PostgreSQL cuts names at 63 bytes, and the other engines allow more. */
const MAX_NAME_BYTES = 63;

export function isLive(use: TableUse, { key }: LiveTable): boolean {
  return use.key === key || use.otherKeys.includes(key);
}

/** With its schema, so that the name holds whatever a script makes the default. */
export function qualifiedName({ name, dialect, defaults }: LiveTable): TableName {
  const schema = defaults.schema ?? (dialect.databaseIs === "schema" ? defaults.database : undefined);
  const home = schema ?? dialect.defaultSchema;
  if (name.parts.length > 1 || home === undefined) return name;
  const quoted = dialect.tableCase !== "upper" && home !== home.toLowerCase();
  return { parts: [{ text: home, quoted }, ...name.parts] };
}

/** SQL that names a table beside the live one. It is the same in every run, so that each can clear the last one's. */
export function siblingName(table: LiveTable, purpose: "stage" | "spare"): string {
  const { parts } = qualifiedName(table);
  const { text, quoted } = parts.at(-1)!;
  const suffix = `__tollkeeper_${purpose}`;
  const fits = Buffer.byteLength(text + suffix) <= MAX_NAME_BYTES;
  const stem = fits ? text : `t${createHash("sha256").update(table.key).digest("hex").slice(0, 24)}`;
  return sqlName({ parts: [...parts.slice(0, -1), { text: stem + suffix, quoted }] }, table.dialect);
}

/** A part of a name as a catalog spells it, as a string literal. */
export function catalogLiteral(part: NamePart, dialect: Dialect): string {
  return quoteString(dialect.tableCase === "insensitive" ? part.text : foldCase(part, dialect.tableCase), dialect);
}
