import { dialectNamed } from "../../sql/dialect";
import { quoteString } from "../../sql/names";

export const dialect = dialectNamed("postgres");

/** In the same words whatever a script makes of `standard_conforming_strings`. */
export function literal(text: string): string {
  return text.includes("\\") ? `E${quoteString(text.replaceAll("\\", "\\\\"), dialect)}` : quoteString(text, dialect);
}

/** NULL when there is no such table. */
export function oidOf(table: string): string {
  return `pg_catalog.to_regclass(${literal(table)})`;
}
