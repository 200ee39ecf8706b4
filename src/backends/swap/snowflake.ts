import { execute, rowsOf, valuesOf } from "../site";
import { literalsOf, prefixOf, type Swap, type SwapEngine } from "./engine";

function columnsOf({ dialect }: Swap, table: string): string {
  const [name, schema = "CURRENT_SCHEMA()"] = literalsOf(table, dialect);
  return `${prefixOf(table, dialect, 2)}information_schema.columns WHERE table_schema = ${schema} AND table_name = ${name}`;
}

export const snowflake: SwapEngine = {
  keepsStage: true,
  columns: (swap, table) =>
    valuesOf(
      swap.site,
      `SELECT column_name || ' ' || data_type || COALESCE('(' || numeric_precision || ',' || numeric_scale || ')', '')
       FROM ${columnsOf(swap, table)} ORDER BY ordinal_position`,
    ),
  async obstacles(swap, exists) {
    if (!exists) return [];
    const { site, live } = swap;
    const identity = await valuesOf(
      site,
      `SELECT 'identity columns' FROM ${columnsOf(swap, live)} AND is_identity = 'YES' LIMIT 1`,
    );
    const imported = await rowsOf(site, `SHOW IMPORTED KEYS IN TABLE ${live}`);
    const exported = await rowsOf(site, `SHOW EXPORTED KEYS IN TABLE ${live}`);
    return imported.length + exported.length > 0 ? [...identity, "foreign keys"] : identity;
  },
  async copy({ site, live, stage }, source) {
    await execute(site, `CREATE TABLE ${stage} CLONE ${live} COPY GRANTS`);
    if (source !== live) await execute(site, `INSERT OVERWRITE INTO ${stage} SELECT * FROM ${source}`);
  },
  rename: ({ site }, from, to) => execute(site, `ALTER TABLE ${from} RENAME TO ${to}`),
  replace: ({ site, live, stage }) => execute(site, `ALTER TABLE ${live} SWAP WITH ${stage}`),
};
