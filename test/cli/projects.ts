import path from "node:path";
import Database from "better-sqlite3";
import { scratch } from "../support/scratch";

export const LOCAL = { local: { type: "sqlite", path: "data.db" } };

/** Never ends by itself. */
export const ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) AS i FROM n";

/** A project on a SQLite file, in which a table's `sql` is a bare SELECT unless its entry says otherwise. */
export function sqliteProject(tables: object[], config = {}, files = {}) {
  const entries = tables.map((entry) => ("sql" in entry ? { write: "replace", ...entry } : entry));
  return scratch({ ".tollkeeper.json": { connections: LOCAL, tables: entries, ...config }, ...files });
}

export function querySqlite(root: string, sql: string, file = "data.db") {
  const database = new Database(path.join(root, file));
  try {
    const statement = database.prepare(sql);
    return statement.reader ? statement.all() : (statement.run(), []);
  } finally {
    database.close();
  }
}
