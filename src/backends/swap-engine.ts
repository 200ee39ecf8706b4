import type { Site } from "../model/backend";
import type { Dialect } from "../sql/dialect";
import { parseTableName, sqlName } from "../sql/names";
import { catalogLiteral } from "./live-table";

/** The three tables of a swap, as SQL names them. `spare` is for an engine that must park one for a moment. */
export interface Swap {
  readonly site: Site;
  readonly dialect: Dialect;
  readonly live: string;
  readonly stage: string;
  readonly spare: string;
}

/** How one engine copies a table and puts the copy's rows in its place. */
export interface SwapEngine {
  /** Each column's name and type, in order; none if there is no such table. */
  columns(swap: Swap, table: string): Promise<string[]>;
  /** What the live table has that a swap would lose or bypass, such as "triggers". */
  obstacles(swap: Swap, exists: boolean): Promise<string[]>;
  /** Creates the stage with the live table's definition and the rows of `source`. */
  copy(swap: Swap, source: string): Promise<void>;
  rename(swap: Swap, from: string, to: string): Promise<void>;
  /** In one step as readers see it. It may leave the stage or the spare behind. */
  replace(swap: Swap): Promise<void>;
  /** `replace` makes the stage itself live, so the stage must keep the live table's definition. */
  readonly keepsStage: boolean;
}

/** The parts of a name from last to first, as string literals for a query on a catalog. */
export function literalsOf(table: string, dialect: Dialect): [name: string, schema?: string, database?: string] {
  const [name, schema, database] = parseTableName(table, dialect).parts.toReversed();
  const literal = (part: typeof name): string | undefined => part && catalogLiteral(part, dialect);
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
