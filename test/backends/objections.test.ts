import { expect, test } from "vitest";
import { redirect } from "../../src/writes/redirect";
import { liveTable } from "../../src/engines/live-table";
import { stepsOf } from "../../src/writes/steps";
import { loadProject } from "../../src/workspace/load";
import { scratch } from "../support/scratch";

function refusals(type, backend, write) {
  const connections = { db: type === "sqlite" ? { type, path: "x.db" } : { type, host: "db.invalid", schema: "s" } };
  const root = scratch({ ".tollkeeper.json": { connections, tables: [{ table: "t", backend, ...write }] } });
  const problems = loadProject(root, { env: {}, trusted: true }).problems();
  return problems.filter(({ severity }) => severity === "error").map(({ code, message }) => `${code}: ${message}`);
}

const INSERT = "INSERT INTO t VALUES (1)";

test.each([
  ["trino", "transaction", { sql: INSERT }, "does not work on trino"],
  ["postgres", "transaction", { command: ["load", "{table}"] }, 'SQL only.*Use "swap"'],
  ["postgres", "transaction", { sql: `BEGIN; ${INSERT}; END` }, "transaction of its own"],
  ["mysql", "transaction", { sql: `SET autocommit = 1; ${INSERT}` }, "plain DML"],
  ["postgres", "swap", { command: ["load"] }, "no {table}"],
  ["postgres", "swap", { sql: `${INSERT}; CALL more()` }, 'can be seen.*Use "transaction"'],
  ["postgres", "swap", { sql: "SELECT fill()", write: "opaque" }, "be seen"],
  ["postgres", "swap", { sql: `${INSERT}; DELETE FROM shop.s.t` }, "under another name"],
  ["postgres", "swap", { sql: `${INSERT}; CREATE VIEW v AS SELECT * FROM t` }, "go on referring"],
  ["postgres", "swap", { sql: `${INSERT}; ALTER TABLE t ADD m int` }, "carries over rows"],
  ["sqlite", "swap", { sql: `${INSERT}; CREATE INDEX i ON t (n)` }, "carries over rows"],
  ["snowflake", "swap", { sql: "COPY INTO t FROM @landing" }, "load them again"],
  ["spark", "iceberg", { sql: "CREATE OR REPLACE TABLE t AS SELECT 1" }, "not a CREATE"],
  ["spark", "delta", { sql: "SELECT 1", write: "replace" }, "not a CREATE"],
])("on %s, check says that %s cannot run %j", (type, backend, write, cause) => {
  expect(refusals(type, backend, write)).toEqual([expect.stringMatching(new RegExp(`^cannot-run: .*${cause}`))]);
});

test.each([
  ["postgres", "transaction", `SAVEPOINT a; ${INSERT}; ROLLBACK TO a; ${INSERT}`],
  ["postgres", "swap", `BEGIN; ${INSERT}; COMMIT;\n-- statistics\nANALYZE t`],
  ["postgres", "swap", "INSERT INTO t SELECT * FROM raw.t WHERE ds = '{{ ds }}'"],
  ["mysql", "transaction", `SET @n = 1; /* load */ ${INSERT}`],
])("on %s, %s takes %s", (type, backend, sql) => {
  expect(refusals(type, backend, { sql })).toEqual([]);
});

function redirected(...texts) {
  const table = liveTable({ engine: "postgres", dialect: "postgres", defaults: {} }, "t");
  const statements = texts.map((sql) => ({ sql, locate: (offset) => ({ column: offset }) }));
  return stepsOf(statements, table).map((step) => redirect(step, table, "public.stage"));
}

test.each([
  ["UPDATE T SET t = t.t, s = 't' FROM raw.t r -- t", "UPDATE stage SET t = stage.t, s = 't' FROM raw.t r -- t"],
  ['INSERT INTO public."t" SELECT t.n FROM u t', "INSERT INTO public.stage SELECT t.n FROM u t"],
  [
    "INSERT INTO t WITH t AS (SELECT * FROM t) SELECT t.* FROM t",
    "INSERT INTO stage WITH t AS (SELECT * FROM stage) SELECT t.* FROM t",
  ],
  ["DO $$ BEGIN DELETE FROM t; END $$", "DO $$ BEGIN DELETE FROM stage; END $$"],
  ["DROP TABLE t; ALTER TABLE fresh RENAME TO t", "DROP TABLE stage; ALTER TABLE fresh RENAME TO stage"],
])("redirecting %s changes only the names of the table", (sql, expected) => {
  expect(redirected(sql)[0].sql).toBe(expected);
});

test("a temporary table or a search_path of an earlier statement is no live table", () => {
  expect(redirected("CREATE TEMP TABLE t (n int)", "DELETE FROM t")[1].sql).toBe("DELETE FROM t");
  expect(redirected("SET search_path = raw", "INSERT INTO public.t TABLE t")[1].sql).toBe(
    "INSERT INTO public.stage TABLE t",
  );
});

test("an error in redirected SQL is placed in the original", () => {
  const original = "INSERT INTO t SELECT nope FROM t";
  const [{ sql, locate }] = redirected(original);
  expect(locate(sql.indexOf("nope")).column).toBe(original.indexOf("nope"));
  expect(locate(sql.lastIndexOf("stage")).column).toBe(original.length - 1);
});
