import path from "node:path";
import Database from "better-sqlite3";
import { SqliteSignalStore } from "../../src/index";
import { scratch } from "../support/scratch";

export const NO_REFUNDS = { name: "no_refunds", sql: "SELECT * FROM {table} WHERE total < 0" };

/** A SQLite database with two tickets and an empty table of sales, and the options that point a group at it. */
export function shop(files = {}) {
  const root = scratch(files);
  function sql(text) {
    const database = new Database(path.join(root, "shop.db"));
    try {
      return /^SELECT/.test(text) ? database.prepare(text).pluck().all() : void database.exec(text);
    } finally {
      database.close();
    }
  }
  sql(`CREATE TABLE tickets (id int, total int); INSERT INTO tickets VALUES (1, 10), (2, 20);
       CREATE TABLE sales (id int PRIMARY KEY, total int)`);
  const signalStore = new SqliteSignalStore(path.join(root, "signals.db"));
  return {
    root,
    sql,
    signalStore,
    on: { root, signalStore, connection: { type: "sqlite", path: "shop.db" }, sensorTimeout: 0 },
    signals: async () => (await signalStore.list()).map(({ table }) => table),
    tables: () => sql("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1"),
  };
}
