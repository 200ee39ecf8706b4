// How the gate's costs grow with the store: a write, --missing on a chain of days, and the list of a million signals.
// Usage: npm run bench -- growth [write|chain|listing [CLI]], where CLI is another build to measure.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import { bestOf, cli as ownCli, inScratchFolder, milliseconds, peakMegabytes } from "./timing.mjs";

const [part, cli = ownCli] = process.argv.slice(2);
const WRITES = 150;

const day = (number) => new Date(Date.UTC(2000, 0, 1 + number)).toISOString().slice(0, 10);
const run = (first, count, ...flags) => [
  process.execPath,
  cli,
  "run",
  "--ctx",
  `ds=${day(first)}..${day(first + count - 1)}`,
  ...flags,
];
const perform = (cwd, [program, ...args]) => execFileSync(program, args, { cwd, stdio: "ignore" });

function project(folder, name, more = {}) {
  const root = path.join(folder, name);
  const table = {
    table: "t",
    sql: "CREATE TABLE IF NOT EXISTS t (day text PRIMARY KEY); INSERT INTO t SELECT '{{ ds }}'",
    write: "replace_partition",
    partition: "day = '{{ ds }}'",
    dq_checks: [{ name: "filled", type: "row_count", min: 1 }],
    sensor_timeout: 0,
    ...more,
  };
  fs.mkdirSync(root);
  const config = { connections: { db: { type: "sqlite", path: "data.db" } }, tables: [table] };
  fs.writeFileSync(path.join(root, ".tollkeeper.json"), JSON.stringify(config));
  return root;
}

function withStore(root, work) {
  const store = new Database(path.join(root, ".tollkeeper/signals.db"));
  store.transaction(() => work(store))();
  store.close();
}

const DAYS = (count) => `WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < ${count}),
  days (ctx) AS (SELECT '{"ds": "' || date('2000-01-01', n || ' days') || '"}' FROM up)`;

/** Copies all that the store has of the first day to as many more. */
function age(store, count) {
  const names = store.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  for (const name of names) {
    const columns = store.pragma(`table_info(${name})`).map((column) => column.name);
    if (!columns.includes("execution_ctx")) continue;
    const values = columns.map((column) => ({ execution_ctx: "ctx", id: "NULL" })[column] ?? column);
    store.exec(`${DAYS(count)} INSERT OR IGNORE INTO ${name} SELECT ${values} FROM days, ${name}`);
  }
}

/** Start-up is taken out, as the time of a run of one day. */
function write(folder) {
  const commands = [10, 5000].flatMap((contexts) => {
    const root = project(folder, `write-${contexts}`);
    perform(root, run(0, 1));
    withStore(root, (store) => age(store, contexts - 1));
    return [WRITES + 1, 1].map((days) => run(contexts, days, "--project", root));
  });
  const [fewDays, fewOne, manyDays, manyOne] = bestOf(3, folder, ...commands);
  const [few, many] = [(fewDays - fewOne) / WRITES, (manyDays - manyOne) / WRITES];
  console.log(
    `a write after 5,000 contexts: ${many.toFixed(1)} ms; after 10: ${few.toFixed(1)} ms (${(many / few).toFixed(2)}×)`,
  );
}

function chain(folder) {
  const root = project(folder, "chain", { sources: [{ table: "t", execution_ctx: { ds: "{{ yesterday_ds }}" } }] });
  perform(root, [process.execPath, cli, "signals", "set", "t", "--ctx", `ds=${day(0)}`]);
  perform(root, run(1, 1000));
  const [short, long] = bestOf(1, root, run(1, 100, "--missing"), run(1, 1000, "--missing"));
  console.log(`--missing on a chain of 1,000 days: ${long.toFixed(0)} ms; of 100: ${short.toFixed(0)} ms`);
}

/** 1,000 tables by 1,000 days, in chains of ten. Every other chain is stale from its start. */
function listing(folder) {
  const root = project(folder, "list");
  perform(root, run(0, 1));
  withStore(root, (store) => {
    const tables = `${DAYS(1000)}, tables AS (SELECT n - 1 AS n FROM up)`;
    store.exec(`${tables} INSERT INTO tollkeeper_signals SELECT 'table_' || n, ctx, status, execution_ts, updated_at,
      check_summary, metadata FROM tollkeeper_signals, tables, days WHERE table_name = 't'`);
    store.exec(`${tables} INSERT INTO tollkeeper_links SELECT 'table_' || (n - 1), ctx, 'table_' || n, ctx,
      iif(n % 20 = 1, 'older', updated_at), updated_at, NULL FROM tollkeeper_signals, tables, days WHERE table_name = 't' AND n % 10 > 0`);
  });
  for (const format of ["text", "json"]) {
    let megabytes;
    const command = [process.execPath, "--max-old-space-size=512", cli, "signals", "list", "--format", format];
    const time = milliseconds(() => (megabytes = peakMegabytes(root, command)));
    console.log(
      `a million signals as ${format}, in a heap of 512 MB: ${(time / 1000).toFixed(0)} s, ${megabytes.toFixed(0)} MB resident`,
    );
  }
}

await inScratchFolder((folder) => {
  for (const [name, measure] of Object.entries({ write, chain, listing })) if (!part || part === name) measure(folder);
});
