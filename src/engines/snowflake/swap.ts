import { execute, rowsOf, valuesOf } from "../../backends/site";
import { literalsOf, prefixOf, type Swap, type SwapEngine } from "../../backends/swap-engine";

/** The table's rows in a view of `information_schema`, to follow a FROM. */
function listed(view: "tables" | "columns", { dialect }: Swap, table: string): string {
  const [name, schema = "CURRENT_SCHEMA()"] = literalsOf(table, dialect);
  return `${prefixOf(table, dialect, 2)}information_schema.${view} WHERE table_schema = ${schema} AND table_name = ${name}`;
}

export const swap: SwapEngine = {
  keepsStage: true,
  columns: (swap, table) =>
    valuesOf(
      swap.site,
      `SELECT column_name || ' ' || data_type || COALESCE('(' || numeric_precision || ',' || numeric_scale || ')', '')
       FROM ${listed("columns", swap, table)} ORDER BY ordinal_position`,
    ),
  async obstacles(swap, exists) {
    if (!exists) return [];
    const { site, live } = swap;
    const [kind] = await valuesOf(site, `SELECT table_type FROM ${listed("tables", swap, live)}`);
    if (kind !== "BASE TABLE") return ["no rows of its own"];
    const identity = await valuesOf(
      site,
      `SELECT 'identity columns' FROM ${listed("columns", swap, live)} AND is_identity = 'YES' LIMIT 1`,
    );
    const imported = await rowsOf(site, `SHOW IMPORTED KEYS IN TABLE ${live}`);
    const exported = await rowsOf(site, `SHOW EXPORTED KEYS IN TABLE ${live}`);
    return imported.length + exported.length > 0 ? [...identity, "foreign keys"] : identity;
  },
  async copy(swap, source) {
    const { site, live, stage } = swap;
    // A transient table cannot be cloned to a permanent one.
    const [isTransient] = await valuesOf(site, `SELECT is_transient FROM ${listed("tables", swap, live)}`);
    await execute(site, `CREATE ${isTransient === "YES" ? "TRANSIENT " : ""}TABLE ${stage} CLONE ${live} COPY GRANTS`);
    if (source !== live) await execute(site, `INSERT OVERWRITE INTO ${stage} SELECT * FROM ${source}`);
  },
  rename: ({ site }, from, to) => execute(site, `ALTER TABLE ${from} RENAME TO ${to}`),
  replace: ({ site, live, stage }) => execute(site, `ALTER TABLE ${live} SWAP WITH ${stage}`),
};
