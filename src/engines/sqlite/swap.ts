import { analyseScript } from "../../lineage/tables";
import { parseTableName, quoteIdentifier } from "../../sql/names";
import { execute, rowsOf, valuesOf } from "../../backends/site";
import { literalsOf, unqualified, type Swap, type SwapEngine } from "../../backends/swap-engine";

/** A column's type means no more than its affinity, and `CREATE TABLE AS` respells it. */
const AFFINITY = `CASE WHEN type LIKE '%int%' THEN 'INTEGER'
  WHEN type LIKE '%char%' OR type LIKE '%clob%' OR type LIKE '%text%' THEN 'TEXT'
  WHEN type = '' OR type LIKE '%blob%' THEN 'BLOB'
  WHEN type LIKE '%real%' OR type LIKE '%floa%' OR type LIKE '%doub%' THEN 'REAL' ELSE 'NUMERIC' END`;

const nameOf = ({ dialect }: Swap, table: string): string => literalsOf(table, dialect)[0];

export const swap: SwapEngine = {
  keepsStage: false,
  columns: (swap, table) =>
    valuesOf(swap.site, `SELECT lower(name) || ' ' || ${AFFINITY} FROM pragma_table_xinfo(${nameOf(swap, table)})`),
  obstacles(swap) {
    const name = `${nameOf(swap, swap.live)} COLLATE NOCASE`;
    return valuesOf(
      swap.site,
      `SELECT 'no rows of its own' FROM pragma_table_list WHERE name = ${name} AND type <> 'table'
       UNION SELECT 'triggers' FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ${name}
       UNION SELECT 'foreign keys' FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
         WHERE t.type = 'table' AND (t.name = ${name} OR k."table" = ${name})
       UNION SELECT 'generated columns' FROM pragma_table_xinfo(${nameOf(swap, swap.live)}) WHERE hidden > 0
       UNION SELECT 'an AUTOINCREMENT column' FROM sqlite_schema
         WHERE name = ${name} AND sql REGEXP '(?i)\\bAUTOINCREMENT\\b'`,
    );
  },
  async copy(swap, source) {
    const { site, dialect, live, stage } = swap;
    const definitions = await rowsOf(
      site,
      `SELECT type, sql FROM sqlite_schema WHERE tbl_name = ${nameOf(swap, live)} COLLATE NOCASE AND sql IS NOT NULL
       ORDER BY type DESC`,
    );
    const stem = parseTableName(stage, dialect).parts.at(-1)!.text;
    const ownTable = parseTableName(live, dialect);
    for (const [index, [type, sql]] of definitions.entries()) {
      const text = String(sql);
      const rest = text.slice(analyseScript(text, { dialect, ownTable }).mentions[0]!.span.end);
      const kind = /^create\s+unique/i.test(text) ? "UNIQUE INDEX" : "INDEX";
      const head = type === "table" ? "TABLE" : `${kind} ${quoteIdentifier(`${stem}_${index}`, dialect)} ON`;
      await execute(site, `CREATE ${head} ${unqualified(stage, dialect)} ${rest}`);
    }
    await execute(site, `INSERT INTO ${stage} SELECT * FROM ${source}`);
  },
  // Without the pragma, a rename fails while any view waits for the new name.
  rename: ({ site, dialect }, from, to) =>
    execute(site, "PRAGMA legacy_alter_table = ON", `ALTER TABLE ${from} RENAME TO ${unqualified(to, dialect)}`),
  // OR ABORT overrules a constraint's own ON CONFLICT, which could drop audited rows without a word.
  replace: ({ site, live, stage }) =>
    execute(
      site,
      "BEGIN IMMEDIATE",
      `DELETE FROM ${live}`,
      `INSERT OR ABORT INTO ${live} SELECT * FROM ${stage}`,
      "COMMIT",
    ),
};
