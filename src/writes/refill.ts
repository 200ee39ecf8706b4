import { execute, type Queries } from "./queries";
import type { Refill, TableColumn } from "./table-sql";

/** What follows INSERT INTO or its kin to copy the rows of a refill. `modifier` goes before the query. */
export function copyOf({ table, source, columns }: Refill, modifier = ""): string {
  const names = columns.map(({ name }) => name).join(", ");
  const values = columns.map(({ name, castTo }) => (castTo ? `CAST(${name} AS ${castTo})` : name)).join(", ");
  return `${table} (${names}) ${modifier}SELECT ${values} FROM ${source}`;
}

/** A refill in standard SQL. */
export function deleteAndInsert(site: Queries, refill: Refill): Promise<void> {
  return execute(site, `DELETE FROM ${refill.table}`, ...(refill.alterations ?? []), `INSERT INTO ${copyOf(refill)}`);
}

/** A `keeps` in standard SQL. */
export function survivesCast(value: string, from: string, { type }: TableColumn): string {
  return `CAST(CAST(${value} AS ${type}) AS ${from}) = ${value}`;
}
