import { execute, valuesOf } from "../../backends/site";
import { literalsOf, type Swap, type SwapEngine } from "../../backends/swap-engine";

/** The condition that picks a table in `information_schema`, whose views name their columns variously. */
function picking(
  { dialect }: Swap,
  table: string,
  [schemaColumn, nameColumn] = ["table_schema", "table_name"],
): string {
  const [name, schema = "DATABASE()"] = literalsOf(table, dialect);
  return `${schemaColumn} = ${schema} AND ${nameColumn} = ${name}`;
}

export const swap: SwapEngine = {
  keepsStage: true,
  columns: (swap, table) =>
    valuesOf(
      swap.site,
      `SELECT CONCAT(LOWER(column_name), ' ', column_type) FROM information_schema.columns
       WHERE ${picking(swap, table)} ORDER BY ordinal_position`,
    ),
  obstacles(swap) {
    const live = (columns?: [string, string]): string => picking(swap, swap.live, columns);
    return valuesOf(
      swap.site,
      `SELECT 'no plain rows of its own' FROM information_schema.tables WHERE ${live()} AND table_type <> 'BASE TABLE'
       UNION SELECT 'triggers' FROM information_schema.triggers
         WHERE ${live(["event_object_schema", "event_object_table"])}
       UNION SELECT 'foreign keys' FROM information_schema.referential_constraints
         WHERE ${live(["constraint_schema", "table_name"])} OR ${live(["unique_constraint_schema", "referenced_table_name"])}
       UNION SELECT 'AUTO_INCREMENT, generated or invisible columns' FROM information_schema.columns
         WHERE ${live()} AND UPPER(extra) REGEXP 'AUTO_INCREMENT|(VIRTUAL|STORED) GENERATED|INVISIBLE'`,
    );
  },
  copy: ({ site, live, stage }, source) =>
    execute(site, `CREATE TABLE ${stage} LIKE ${live}`, `INSERT INTO ${stage} SELECT * FROM ${source}`),
  rename: ({ site }, from, to) => execute(site, `RENAME TABLE ${from} TO ${to}`),
  replace: ({ site, live, stage, spare }) => execute(site, `RENAME TABLE ${live} TO ${spare}, ${stage} TO ${live}`),
};
