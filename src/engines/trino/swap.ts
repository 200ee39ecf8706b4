import { refusal } from "../../backends/site";
import type { SwapEngine } from "../../backends/swap-engine";
import { quoteIdentifier, quoteString } from "../../sql/names";
import { literalsOf } from "../../writes/catalog-names";
import { execute, rowsOf, valuesOf } from "../../writes/queries";
import { dialect, listed } from "./tables";

export const swap: SwapEngine = {
  async obstacles({ site, live }) {
    const [, , catalog = "current_catalog"] = literalsOf(live, dialect);
    const [connector] = await valuesOf(
      site,
      `SELECT connector_name FROM system.metadata.catalogs WHERE catalog_name = lower(${catalog})`,
    );
    if (connector !== "iceberg") {
      throw refusal("swap", `on Trino only an Iceberg catalog can replace a table in one step, and ${live} is in none`);
    }
    // CREATE OR REPLACE … AS has no way to say NOT NULL.
    return valuesOf(site, `SELECT DISTINCT 'NOT NULL columns' FROM ${listed("columns", live)} AND is_nullable = 'NO'`);
  },
  copy: ({ site, live, stage }) => execute(site, `CREATE TABLE ${stage} AS SELECT * FROM ${live}`),
  lock: () => [],
  rename: ({ site, stage, live }) => execute(site, `ALTER TABLE ${stage} RENAME TO ${live}`),
  async replace({ site, live, stage }) {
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
