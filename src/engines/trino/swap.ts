import { quoteIdentifier, quoteString } from "../../sql/names";
import { execute, refusal, rowsOf, valuesOf } from "../../backends/site";
import { literalsOf, prefixOf, type Swap, type SwapEngine } from "../../backends/swap-engine";

function columnsOf({ dialect }: Swap, table: string): string {
  const [name, schema = "current_schema"] = literalsOf(table, dialect);
  return `${prefixOf(table, dialect, 2)}information_schema.columns
    WHERE table_schema = lower(${schema}) AND table_name = lower(${name})`;
}

export const swap: SwapEngine = {
  keepsStage: false,
  columns: (swap, table) =>
    valuesOf(
      swap.site,
      `SELECT column_name || ' ' || data_type FROM ${columnsOf(swap, table)} ORDER BY ordinal_position`,
    ),
  async obstacles(swap) {
    const { site, live, dialect } = swap;
    const [, , catalog = "current_catalog"] = literalsOf(live, dialect);
    const [connector] = await valuesOf(
      site,
      `SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = lower(${catalog})`,
    );
    if (connector !== "iceberg") {
      throw refusal("swap", `on Trino only an Iceberg catalog can replace a table in one step, and ${live} is in none`);
    }
    // CREATE OR REPLACE … AS has no way to say NOT NULL.
    return valuesOf(site, `SELECT DISTINCT 'NOT NULL columns' FROM ${columnsOf(swap, live)} AND is_nullable = 'NO'`);
  },
  copy: ({ site, stage }, source) => execute(site, `CREATE TABLE ${stage} AS SELECT * FROM ${source}`),
  rename: ({ site }, from, to) => execute(site, `ALTER TABLE ${from} RENAME TO ${to}`),
  async replace({ site, dialect, live, stage }) {
    const [definition = ""] = await valuesOf(site, `SHOW CREATE TABLE ${live}`);
    // The table's comment and properties follow the line that closes its columns.
    const properties = /^\)\n((?:COMMENT|WITH) [^]*)/m.exec(definition)?.[1] ?? "";
    const comments = (await rowsOf(site, `SHOW COLUMNS FROM ${live}`)).filter(([, , , comment]) => comment);
    await execute(site, `CREATE OR REPLACE TABLE ${live} ${properties} AS SELECT * FROM ${stage}`);
    for (const [column, , , comment] of comments) {
      const name = `${live}.${quoteIdentifier(String(column), dialect)}`;
      await execute(site, `COMMENT ON COLUMN ${name} IS ${quoteString(String(comment), dialect)}`);
    }
  },
};
