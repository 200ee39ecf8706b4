import { quoteString } from "../../sql/names";
import { execute, valuesOf } from "../../backends/site";
import { unqualified, type Swap, type SwapEngine } from "../../backends/swap-engine";

const oidOf = ({ dialect }: Swap, table: string): string => `pg_catalog.to_regclass(${quoteString(table, dialect)})`;

export const swap: SwapEngine = {
  keepsStage: false,
  columns: (swap, table) =>
    valuesOf(
      swap.site,
      `SELECT attname || ' ' || pg_catalog.format_type(atttypid, atttypmod) FROM pg_catalog.pg_attribute
       WHERE attrelid = ${oidOf(swap, table)} AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    ),
  obstacles: (swap) =>
    valuesOf(
      swap.site,
      `SELECT obstacle FROM pg_catalog.pg_class t, LATERAL (VALUES
         ('no rows of its own', relkind <> 'r'),
         ('triggers', EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = t.oid AND NOT tgisinternal)),
         ('rules', relkind = 'r' AND EXISTS (SELECT FROM pg_catalog.pg_rewrite WHERE ev_class = t.oid)),
         ('foreign keys', EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE contype = 'f' AND t.oid IN (conrelid, confrelid))),
         ('identity or generated columns', EXISTS (SELECT FROM pg_catalog.pg_attribute
           WHERE attrelid = t.oid AND NOT attisdropped AND (attidentity <> '' OR attgenerated <> ''))),
         ('inheritance or partitions', EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE t.oid IN (inhrelid, inhparent))),
         ('row-level security', relrowsecurity)
       ) AS found (obstacle, applies) WHERE t.oid = ${oidOf(swap, swap.live)} AND applies`,
    ),
  copy: ({ site, live, stage }, source) =>
    execute(site, `CREATE TABLE ${stage} (LIKE ${live} INCLUDING ALL)`, `INSERT INTO ${stage} SELECT * FROM ${source}`),
  rename: ({ site, dialect }, from, to) => execute(site, `ALTER TABLE ${from} RENAME TO ${unqualified(to, dialect)}`),
  // A rename would strand the views on the old table, and TRUNCATE would show older snapshots an empty one.
  replace: ({ site, live, stage }) =>
    execute(
      site,
      "BEGIN",
      `LOCK TABLE ${live} IN EXCLUSIVE MODE`,
      `DELETE FROM ${live}`,
      `INSERT INTO ${live} SELECT * FROM ${stage}`,
      "COMMIT",
    ),
};
