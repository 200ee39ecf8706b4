import fs from "node:fs";
import path from "node:path";

export const suitePath = path.join(import.meta.dirname, "suite.cjs");

const files = {
  ".tollkeeper.json": JSON.stringify({
    connections: { local: { type: "sqlite", path: "local.db" } },
    defaults: { conn_id: "local" },
    tables: [
      { table: "orders", file: "orders.sql", dq_checks: [{ name: "filled", type: "row_count", min: 1 }] },
      { table: "right", file: "wrong.sql" },
    ],
  }),
  "orders.sql": "CREATE TABLE orders AS SELECT 1 AS id",
  "wrong.sql": "CREATE TABLE rigth AS SELECT id FROM orders",
};

export function writeWorkspace(root) {
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(root, name), text);
}

/** Throws unless the suite ran to its end. */
export function passedTests(root) {
  return Number(fs.readFileSync(path.join(root, "passed.txt"), "utf8"));
}
