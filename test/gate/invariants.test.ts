import { describe, expect, test } from "vitest";
import { at, ENDLESS, LOCAL_ENGINES, pipelines, POSITIVE, rebuilt, statuses } from "../support/pipeline";

const pipeline = pipelines();
const checked = (table, query, more = {}) => rebuilt(table, query, { dq_checks: [POSITIVE], ...more });
const taskStatuses = ({ tasks }) => tasks.map(({ id, status }) => `${id} ${status}`);

describe.each(LOCAL_ENGINES)("on %s", (engine) => {
  describe("G1: revoke first", () => {
    test("the old signal is gone by the time the write runs", async () => {
      const peek = `const rows = new (require(${JSON.stringify(require.resolve("better-sqlite3"))}))(".tollkeeper/signals.db")
        .prepare("SELECT * FROM tollkeeper_signals").all(); process.exit(rows.length)`;
      const p = await pipeline(engine, [{ table: "t", command: [process.execPath, "-e", peek] }]);
      await p.run();
      expect(await p.signals()).toEqual(["t"]);
      expect(statuses(await p.run())).toEqual({ t: "passed" });
    });

    test("a signal does not survive a rerun that fails", async () => {
      const p = await pipeline(engine, [checked("t", "SELECT 1 AS n")]);
      await p.run();
      p.configure([checked("t", "SELECT -1 AS n")]);
      expect(statuses(await p.run())).toEqual({ t: "failed" });
      expect(await p.signals()).toEqual([]);
    });

    test("a staged write takes the old signal before it is published", async () => {
      const p = await pipeline(engine, [checked("t", "SELECT 1 AS n", { backend: "swap" })]);
      await p.run();
      const standing = [];
      const look = () => standing.push(p.storeSql("SELECT * FROM tollkeeper_signals").length);
      await p.run({ onEvent: (event) => at("publish_t", look)(event) || at("signal_t", look)(event) });
      expect(standing).toEqual([1, 0]);
    });

    test("a rebuild removes other days' signals, and a write of one day leaves them", async () => {
      const daily = { table: "daily", sql: "CREATE TABLE IF NOT EXISTS daily (n int); INSERT INTO daily VALUES (1)" };
      const p = await pipeline(engine, [rebuilt("whole", "SELECT 1 AS n"), daily]);
      await p.run({ context: { ds: "2026-01-01..2026-01-02" } });
      expect(await p.signals()).toEqual(["daily [ds=2026-01-01]", "daily [ds=2026-01-02]", "whole [ds=2026-01-02]"]);
    });

    test("another project table that the script writes loses its signal, even one that it reads", async () => {
      const drain = { table: "t", sql: "CREATE TABLE t AS SELECT * FROM queue; DELETE FROM queue" };
      const p = await pipeline(engine, [rebuilt("queue", "SELECT 1 AS n"), drain]);
      expect(statuses(await p.run())).toEqual({ queue: "passed", t: "passed" });
      expect(await p.signals()).toEqual(["t"]);
    });
  });

  describe("G2: signal last", () => {
    test("with no checks, SQL that fails gives no signal, and the error has its file and line", async () => {
      const files = { "t.sql": "CREATE TABLE t (n int);\n\nINSERT INTO t\nVALUES (nope);" };
      const p = await pipeline(engine, [{ table: "t", file: "t.sql" }], { files });
      const [result] = await p.run();
      expect(taskStatuses(result)).toEqual(["write_t errored", "signal_t skipped"]);
      expect(result.tasks[0].error).toContain("nope");
      expect(result.tasks[0].position).toMatchObject({ file: "t.sql", line: expect.toBeOneOf([3, 4]) });
      expect(await p.signals()).toEqual([]);
    });

    test("a script that ends inside a transaction is an error, and is rolled back", async () => {
      const p = await pipeline(engine, [
        { table: "t", sql: "CREATE TABLE t (n int); BEGIN; INSERT INTO t VALUES (1)" },
      ]);
      const [result] = await p.run();
      expect(result).toMatchObject({ status: "errored", tasks: [{ error: expect.stringContaining("COMMIT") }, {}] });
      expect(await p.sql("SELECT * FROM t")).toEqual([]);
    });

    test("checks see the table that a reader would, not a temporary one that hides it", async () => {
      const sql = "CREATE TABLE t AS SELECT -1 AS n; CREATE TEMP TABLE t AS SELECT 1 AS n";
      const p = await pipeline(engine, [{ table: "t", sql, dq_checks: [POSITIVE] }]);
      expect(statuses(await p.run())).toEqual({ t: "failed" });
    });
  });

  describe("G3: only this attempt counts", () => {
    test("all checks run, and an error outranks a failure", async () => {
      const broken = { name: "broken", sql: "SELECT nope FROM {table}" };
      const braces = { name: "braces", sql: String.raw`SELECT * FROM {table} WHERE '^\d{3}$' = '{0}'` };
      const p = await pipeline(engine, [rebuilt("t", "SELECT -1 AS n", { dq_checks: [broken, POSITIVE, braces] })]);
      const [result] = await p.run();
      expect(result.status).toBe("errored");
      expect(taskStatuses(result).slice(1)).toEqual([
        "dq_broken errored",
        "dq_positive failed",
        "dq_braces passed",
        "signal_t skipped",
      ]);
    });

    test("a removed check's old failure is removed, and does not hold the signal back", async () => {
      const p = await pipeline(engine, [checked("t", "SELECT -1 AS n")]);
      await p.run({ context: { ds: "2026-01-01" } });
      p.configure([rebuilt("t", "SELECT -1 AS n")]);
      expect(statuses(await p.run())).toEqual({ t: "passed" });
      expect(p.storeSql("SELECT * FROM tollkeeper_dq_results")).toEqual([]);
    });

    test("an attempt that another has replaced cannot signal", async () => {
      const p = await pipeline(engine, [rebuilt("t", "SELECT 1 AS n")]);
      const onEvent = at("signal_t", () => p.storeSql("UPDATE tollkeeper_attempts SET attempt_id = 'other'"));
      expect(statuses(await p.run({ onEvent }))).toEqual({ t: "blocked" });
      expect(await p.signals()).toEqual([]);
    });

    test("a pass that another attempt recorded is no pass", async () => {
      const p = await pipeline(engine, [checked("t", "SELECT 1 AS n")]);
      const onEvent = at("signal_t", () => p.storeSql("UPDATE tollkeeper_check_outcomes SET attempt_id = 'other'"));
      expect(statuses(await p.run({ onEvent }))).toEqual({ t: "errored" });
      expect(await p.signals()).toEqual([]);
    });
  });

  describe("G4: one writer", () => {
    test("a second run waits its turn whatever its context, and is blocked when that takes too long", async () => {
      const p = await pipeline(engine, [
        { table: "t", command: [process.execPath, "-e", "console.log(); setTimeout(() => {}, 6e4)"] },
      ]);
      const stop = new AbortController();
      const writing = Promise.withResolvers();
      const onEvent = (event) => event.type === "output" && writing.resolve();
      const first = p.run({ context: { ds: "2026-01-01" }, signal: stop.signal, onEvent });
      await writing.promise;

      p.configure([rebuilt("t", "SELECT 1 AS n")]);
      expect(await p.run()).toMatchObject([{ status: "blocked", reason: expect.stringContaining("another run") }]);
      const patient = p.run({ sensorTimeoutSeconds: 60, onEvent: (event) => event.type === "waiting" && stop.abort() });
      expect(await first).toMatchObject([{ status: "cancelled" }]);
      expect(statuses(await patient)).toEqual({ t: "passed" });
    });

    test("a dead run's lease is taken at once, but not a lease that was taken on another database", async () => {
      const p = await pipeline(engine, [rebuilt("t", "SELECT 1 AS n")]);
      const abandoned = "UPDATE tollkeeper_leases SET holder = 'dead', expires_at = 9e12";
      await p.run({ onEvent: at("signal_t", () => p.storeSql(abandoned)) });
      const elsewhere = "UPDATE tollkeeper_leases SET holder = 'other', database_id = 'other', expires_at = 9e12";
      const onEvent = (event) => event.type === "task-ended" && event.result.step === "signal" && p.storeSql(elsewhere);
      expect(statuses(await p.run({ onEvent }))).toEqual({ t: "passed" });
      expect(await p.run()).toMatchObject([{ status: "blocked", reason: expect.stringContaining("another run") }]);
    });

    test("a holder that has lost its lease cannot signal", async () => {
      const p = await pipeline(engine, [checked("t", "SELECT 1 AS n")]);
      const onEvent = at("signal_t", () => p.storeSql("UPDATE tollkeeper_leases SET holder = 'other'"));
      expect(statuses(await p.run({ onEvent }))).toEqual({ t: "blocked" });
      expect(await p.signals()).toEqual([]);
    });

    test("a holder that has lost its lease cannot write", async () => {
      const p = await pipeline(engine, [rebuilt("t", "SELECT 1 AS n")]);
      const onEvent = at("write_t", () => p.storeSql("UPDATE tollkeeper_leases SET holder = 'other'"));
      expect(statuses(await p.run({ onEvent }))).toEqual({ t: "blocked" });
      await expect(p.sql("SELECT * FROM t")).rejects.toThrow();
    });
  });

  test.each([
    ["revoked", "DELETE FROM tollkeeper_signals"],
    ["replaced", "UPDATE tollkeeper_signals SET updated_at = '2030-01-01T00:00:00'"],
  ])("G5: an upstream signal that was %s meanwhile blocks the table", async (happened, meddling) => {
    const p = await pipeline(engine, [rebuilt("a", "SELECT 1 AS n"), checked("b", "SELECT * FROM a")]);
    const [, b] = await p.run({ onEvent: at("dq_positive", () => p.storeSql(meddling)) });
    expect(b).toMatchObject({ status: "blocked", failsRun: true, reason: `the signal of a was ${happened} meanwhile` });
    expect(await p.signals()).not.toContain("b");
  });

  test("G5: a staged write is not published once its upstream signal has gone", async () => {
    const p = await pipeline(engine, [
      rebuilt("a", "SELECT 1 AS n"),
      checked("b", "SELECT * FROM a", { backend: "swap" }),
    ]);
    const results = await p.run({ onEvent: at("dq_positive", () => p.storeSql("DELETE FROM tollkeeper_signals")) });
    expect(statuses(results)).toEqual({ a: "passed", b: "blocked" });
    expect(await p.tables()).toEqual(["a"]);
  });

  test("G7: the engine gets the SQL as it was written", async () => {
    const text = "a;b -- ? $1 :x %s {table} /* c */";
    const p = await pipeline(engine, [rebuilt("t", `SELECT '${text}' AS s -- the end; really`)]);
    await p.run();
    expect(await p.sql("SELECT * FROM t")).toEqual([{ s: text }]);
  });

  test("G8: violations are counted in full, a few are shown, and no row or engine text is stored", async () => {
    const rows = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 5000)";
    const quoting = { name: "quoting", sql: "SELECT * FROM {table} WHERE json_extract('{}', s) = CAST(s AS int)" };
    const query = `${rows} SELECT -n AS n, 'private' AS s FROM up`;
    const p = await pipeline(engine, [rebuilt("t", query, { dq_checks: [POSITIVE, quoting] })]);
    const [{ tasks }] = await p.run();
    expect(tasks[1].violations).toBe(5000);
    expect(tasks[1].sample.rows.length).toBeLessThanOrEqual(100);
    const tables = p.storeSql("SELECT name FROM sqlite_master WHERE type = 'table'");
    const everything = JSON.stringify(tables.map(({ name }) => p.storeSql(`SELECT * FROM ${name}`)));
    expect(everything).toContain("5000 violations");
    expect(everything).not.toContain("private");
    expect(everything).not.toContain(JSON.stringify(tasks[2].error).slice(1, -1));
  });

  test("a write that outlasts its timeout is stopped, and the next run works", async () => {
    const p = await pipeline(engine, [rebuilt("t", ENDLESS, { timeout: 0.3 })]);
    expect(await p.run()).toMatchObject([{ status: "errored", tasks: [{ error: "timed out after 0.3 s" }, {}] }]);
    p.configure([rebuilt("t", "SELECT 1 AS n")]);
    expect(statuses(await p.run({ sensorTimeoutSeconds: 30 }))).toEqual({ t: "passed" });
  });

  test("a cancel stops the statement, and what has not started never does", async () => {
    const p = await pipeline(engine, [rebuilt("a", ENDLESS), rebuilt("b", "SELECT * FROM a")]);
    const stop = new AbortController();
    const results = await p.run({
      signal: stop.signal,
      onEvent: at("write_a", () => setTimeout(() => stop.abort(), 300)),
    });
    expect(statuses(results)).toEqual({ a: "cancelled", b: "cancelled" });
    // The table's lock is free only once the engine has really ended the statement.
    p.configure([rebuilt("a", "SELECT 1 AS n")]);
    expect(statuses(await p.run({ sensorTimeoutSeconds: 30 }))).toEqual({ a: "passed" });
  });
});

test("G4: a script that lets go of its locks has them taken again before it goes on", async () => {
  const locks = "SELECT count(*)::int AS n FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
  const p = await pipeline("postgres", [{ table: "t", sql: `DISCARD ALL; CREATE TABLE t AS ${locks}` }]);
  expect(statuses(await p.run())).toEqual({ t: "passed" });
  expect(await p.sql("SELECT * FROM t")).toEqual([{ n: 1 }]);
});

test("an unreachable database leaves the old signal", async () => {
  const p = await pipeline("postgres", [rebuilt("t", "SELECT 1 AS n")]);
  await p.run();
  p.configure([rebuilt("t", "SELECT 1 AS n")], {
    connections: { db: { type: "postgres", url: p.url.replace(/\/\/[^@]*@/, "//nobody@") } },
  });
  expect(await p.run()).toMatchObject([{ status: "errored", tasks: [{ error: expect.stringContaining('"db"') }, {}] }]);
  expect(await p.signals()).toEqual(["t"]);
});
