// What the gate adds to the SQL itself: a whole run beside psql, a sensor's look-up as the store grows, and start-up.
import fs from "node:fs";
import path from "node:path";
import { bestOf, cli, inScratchFolder, loadSource } from "./timing.mjs";

const TABLES = 100;
const LOOK_UPS = 20_000;

function report(work, time, peer, peerTime, unit = "ms") {
  console.log(
    `${work}: ${time.toFixed(0)} ${unit}; ${peer}: ${peerTime.toFixed(0)} ${unit} (${(time / peerTime).toFixed(2)}×)`,
  );
}

/** Ten chains of ten tables, each of 1,000 rows with two checks. */
function tableNumber(index) {
  const table = `t${index}`;
  const source = index < 10 ? "(SELECT id, id % 97 AS amount FROM generate_series(1, 1000) id) s" : `t${index - 10}`;
  return {
    table,
    sql: `DROP TABLE IF EXISTS ${table}; CREATE TABLE ${table} AS SELECT id, amount + 1 AS amount FROM ${source}`,
    dq_checks: [
      { name: "positive", sql: "SELECT * FROM {table} WHERE amount <= 0" },
      { name: "unique_id", sql: "SELECT id FROM {table} GROUP BY id HAVING count(*) > 1" },
    ],
  };
}

async function wholeRun(folder) {
  const server = await loadSource("test/support/servers/postgres.ts").startPostgres();
  try {
    const tables = Array.from({ length: TABLES }, (_, index) => tableNumber(index));
    const statements = tables.flatMap(({ table, sql, dq_checks }) => [
      sql,
      ...dq_checks.map((check) => check.sql.replace("{table}", table)),
    ]);
    const connections = { db: { type: "postgres", url: server.url } };
    fs.writeFileSync(path.join(folder, ".tollkeeper.json"), JSON.stringify({ connections, tables }));
    fs.writeFileSync(path.join(folder, "all.psql"), statements.join(";\n"));
    const psql = [path.join(server.bin, "psql"), "-X", "-v", "ON_ERROR_STOP=1", "-f", "all.psql", server.url];
    const [gate, peer] = bestOf(5, folder, [process.execPath, cli, "run"], psql);
    report(`${TABLES} tables and ${2 * TABLES} checks`, gate, "psql", peer);
  } finally {
    await server.stop();
  }
}

async function lookUpMicroseconds(root, signals) {
  const { openSignalStore } = loadSource("src/signals/open.ts");
  const store = await openSignalStore({ kind: "file", path: `${signals}.db` }, { root, access: "write" });
  await store.write((sql) =>
    sql.run(
      `WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n + 1 < ?)
       INSERT INTO tollkeeper_signals SELECT 't' || (n % 1000), '{"n": "' || n || '"}', 'passed', '', '', '', '{}' FROM up`,
      [signals],
    ),
  );
  const start = performance.now();
  for (let index = 0; index < LOOK_UPS; index++) {
    const n = (index * 7919) % signals;
    if (!(await store.find({ table: `t${n % 1000}`, context: { n: String(n) } }))) throw new Error(`No signal ${n}.`);
  }
  const time = performance.now() - start;
  await store.close();
  return (time * 1000) / LOOK_UPS;
}

await inScratchFolder(async (folder) => {
  await wholeRun(folder);
  await lookUpMicroseconds(folder, 100);
  const [few, many] = [await lookUpMicroseconds(folder, 1000), await lookUpMicroseconds(folder, 1_000_000)];
  report("a look-up among a million signals", many, "among a thousand", few, "µs");
  const [version, node] = bestOf(20, folder, [process.execPath, cli, "--version"], [process.execPath, "-e", "0"]);
  report("--version", version, "node -e 0", node);
});
