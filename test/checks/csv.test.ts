import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Database from "better-sqlite3";
import { stringify } from "csv-stringify/sync";
import { afterAll, describe } from "vitest";
import { openConnection } from "../../src/connections/open";
import { describeChecks } from "./suite";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-"));
const maker = new Database(":memory:");
afterAll(() => {
  maker.close();
  fs.rmSync(root, { recursive: true, force: true });
});

/** The suite makes its tables with SQL. Each is saved as a file of the same name, and only the files are checked. */
async function saveAsFile(sql) {
  maker.exec(sql);
  const table = /^(?:CREATE TABLE|INSERT INTO) (\w+)/.exec(sql)?.[1];
  if (!table) return;
  const query = maker.prepare(`SELECT * FROM ${table}`).raw();
  const rows = [query.columns().map(({ name }) => name), ...query.all()];
  fs.writeFileSync(path.join(root, table), stringify(rows, { quoted_empty: true }));
}

describe("on CSV files", () =>
  describeChecks("sqlite", () => {
    const settings = { id: "it", type: "sqlite", csv: true, path: "orders", protected: false };
    const connection = openConnection(settings, { root, env: {} });
    return { ...connection, acquire: async () => ({ ...(await connection.acquire()), execute: saveAsFile }) };
  }));
