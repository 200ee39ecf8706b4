import type Sqlite from "better-sqlite3";
import { AS_WRITTEN, csvTable as quoted } from "../../../../model/csv";
import { messageOf } from "../../../../model/refusal";
import { columnsOf, valuesOf, type FileColumn } from "./columns";
import { delimiterOf, isEmptyRow, readRecords } from "./records";

/** A file's fields as text in `t0`, `t1`…, and as numbers where they are such in `n0`, `n1`… */
interface LoadedFile {
  readonly table: string;
  readonly columns: readonly FileColumn[];
}

/** Gives a function that makes a view of each file that a query names. A file is read once. */
export function fileTables(database: Sqlite.Database): (sql: string) => Promise<void> {
  const loaded = new Map<string, LoadedFile>();
  return async (sql) => {
    for (let name = missingTable(database, sql); name !== undefined; name = missingTable(database, sql)) {
      const [file = "", asWritten] = name.split(AS_WRITTEN);
      if (!loaded.has(file)) loaded.set(file, await load(database, file, `tollkeeper_file_${loaded.size}`));
      database.exec(`CREATE VIEW ${quoted(name)} AS ${selection(loaded.get(file)!, asWritten)}`);
    }
  };
}

function missingTable(database: Sqlite.Database, sql: string): string | undefined {
  try {
    database.prepare(sql);
    return undefined;
  } catch (error) {
    return /^no such table: (.+)$/s.exec(messageOf(error))?.[1];
  }
}

async function load(database: Sqlite.Database, file: string, table: string): Promise<LoadedFile> {
  const delimiter = await delimiterOf(file);
  let columns: FileColumn[] | undefined;
  let insert: Sqlite.Statement;
  database.exec("BEGIN");
  try {
    await readRecords(file, delimiter, (fields) => {
      // Alone in its row, `""` is how a NULL is written.
      if (isEmptyRow(fields) && columns?.length !== 1) return;
      if (columns) return void insert.run(valuesOf(fields, columns));
      columns = columnsOf(fields, delimiter);
      database.exec(`CREATE TABLE ${table} (${columns.map((_, index) => `t${index} TEXT`).join(", ")})`);
      insert = database.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?").join(", ")})`);
    });
    if (!columns) throw new Error(`${file}: it is empty, with not even a header.`);
    addNumbers(database, { table, columns });
    database.exec("COMMIT");
    return { table, columns };
  } finally {
    if (database.inTransaction) database.exec("ROLLBACK");
  }
}

/** NUMERIC turns into a number only what is one, so a stray word neither becomes 0 nor makes its neighbours text. */
function addNumbers(database: Sqlite.Database, { table, columns }: LoadedFile): void {
  for (const [index, { mayHaveDecimalCommas }] of columns.entries()) {
    const text = mayHaveDecimalCommas ? withDecimalPoint(`t${index}`) : `t${index}`;
    database.exec(`ALTER TABLE ${table} ADD n${index} NUMERIC AS (${text})`);
  }
}

function withDecimalPoint(text: string): string {
  return `CASE WHEN instr(${text}, ',') AND ${text} REGEXP '^[+-]?[0-9]+,[0-9]+$' THEN replace(${text}, ',', '.') ELSE ${text} END`;
}

function selection({ table, columns }: LoadedFile, asWritten: string | undefined): string {
  const items = columns.flatMap(({ name, holdsCodes }, index) => {
    const isText = holdsCodes || name.toLowerCase() === asWritten?.toLowerCase();
    return name ? `${isText ? "t" : "n"}${index} AS ${quoted(name)}` : [];
  });
  return `SELECT ${items.join(", ")} FROM ${table}`;
}
