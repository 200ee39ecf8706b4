import { expect, test } from "vitest";
import { at, POSITIVE, statuses } from "../support/pipeline";

export interface Subject {
  readonly backend: string;
  /** Makes a project on a new database; see test/support/pipeline.ts. */
  readonly pipeline: (tables: object[]) => Promise<object>;
  /** Ends a CREATE TABLE, such as "USING delta". */
  readonly storage?: string;
  /** Whether a write may create the table. */
  readonly creates: boolean;
  /** Whether a stage outlives the session that made it. */
  readonly stagesElsewhere: boolean;
}

const INCREMENT = "INSERT INTO t SELECT t.id + 1, t.n * 2 FROM t WHERE t.id = (SELECT max(id) FROM t)";
const SPOIL = "INSERT INTO t VALUES (9, -1)";

/** What every backend that isolates a write must do, on a table `t (id, n)`. */
export function backendSuite({ backend, pipeline, storage = "", creates, stagesElsewhere }: Subject) {
  const entry = (sql, more = {}) => ({ table: "t", sql, backend, dq_checks: [POSITIVE], ...more });

  /** A signalled table with the one row (1, 10). */
  async function live() {
    const p = await pipeline([{ table: "t" }]);
    await p.sql(`CREATE TABLE t (id int, n int) ${storage}`);
    await p.sql("INSERT INTO t VALUES (1, 10)");
    await p.run();
    const versions = async () => (await p.store.list({})).map(({ table, version }) => `${table} ${version}`);
    const signalled = await versions();
    const rows = async () => (await p.sql("SELECT id, n FROM t ORDER BY id")).map(({ id, n }) => `${id}:${n}`);
    return {
      ...p,
      rows,
      write(sql, more = {}, options = {}) {
        p.configure([entry(sql, more)]);
        return p.run(options).then(([result]) => result);
      },
      async expectUntouched() {
        expect(await rows()).toEqual(["1:10"]);
        expect(await versions()).toEqual(signalled);
        expect(await p.tables()).toEqual(["t"]);
      },
    };
  }

  test("a failed audit or a failed write leaves the old data and the old signal", async () => {
    const p = await live();
    const events = [];
    const failed = await p.write(SPOIL, {}, { onEvent: ({ type }) => events.push(type) });
    expect(failed.tasks.map(({ id, status }) => `${id} ${status}`)).toEqual([
      "write_t passed",
      "dq_positive failed",
      "publish_t skipped",
      "signal_t skipped",
    ]);
    expect(failed.tasks[1].sample.rows).toEqual([[9, -1]]);
    expect(events).toContain("rolled-back");
    await p.expectUntouched();

    expect((await p.write(`${INCREMENT}; INSERT INTO t SELECT nope, 1 FROM t`)).status).toBe("errored");
    await p.expectUntouched();
  });

  test("incremental SQL sees its own writes, and a reader sees none of them before the publish", async () => {
    const p = await live();
    const seen = [];
    // The run waits here until the reader has looked, because it needs the store to go on.
    const look = () => seen.push(p.store.write(() => p.rows()));
    const sql = `${INCREMENT}; ${INCREMENT}; UPDATE t SET n = t.n + 1 WHERE id = 2; DELETE FROM t WHERE t.id = 1`;
    expect(await p.write(sql, {}, { onEvent: at("dq_positive", look) })).toMatchObject({ status: "passed" });
    expect(await Promise.all(seen)).toEqual([["1:10"]]);
    expect(await p.rows()).toEqual(["2:21", "3:40"]);
    expect(await p.signals()).toEqual(["t"]);
    expect(await p.tables()).toEqual(["t"]);
  });

  test("under continue, violations are published with no signal, and an error is not", async () => {
    const p = await live();
    const broken = { name: "broken", sql: "SELECT nope FROM {table}" };
    expect((await p.write(SPOIL, { on_failure: "continue", dq_checks: [broken] })).status).toBe("errored");
    await p.expectUntouched();
    expect(await p.write(SPOIL, { on_failure: "continue" })).toMatchObject({ status: "failed", failsRun: false });
    expect(await p.rows()).toEqual(["1:10", "9:-1"]);
    expect(await p.signals()).toEqual([]);
  });

  test("an upstream signal that goes before the publish keeps the write from going live", async () => {
    const p = await live();
    await p.store.set({ table: "up", context: {} }, { by: "a test" });
    const onEvent = at("dq_positive", () => p.storeSql("DELETE FROM tollkeeper_signals WHERE table_name = 'up'"));
    expect((await p.write(INCREMENT, { sources: ["up"] }, { onEvent })).status).toBe("blocked");
    await p.expectUntouched();
  });

  test(`a first run, with no table yet, ${creates ? "works" : "is refused"}`, async () => {
    const p = await pipeline([entry(creates ? "CREATE TABLE t AS SELECT 1 AS id, 10 AS n" : SPOIL)]);
    const [result] = await p.run();
    if (creates) expect(result.status).toBe("passed");
    else expect(result.tasks[0].error).toContain("does not exist");
    expect(await p.tables()).toEqual(creates ? ["t"] : []);
  });

  test.runIf(stagesElsewhere)("a stage that a dead run left is neither published nor kept", async () => {
    const p = await live();
    p.configure([entry("INSERT INTO t VALUES (7, 70)")]);
    expect((await p.task("write_t", "t", "dead")).status).toBe("passed");
    expect((await p.task("dq_positive", "t", "dead")).status).toBe("passed");
    p.configure([entry(INCREMENT)]);
    expect(statuses(await p.run())).toEqual({ t: "passed" });
    expect((await p.task("publish_t", "t", "dead")).status).toBe("blocked");
    expect(await p.rows()).toEqual(["1:10", "2:20"]);
    expect(await p.tables()).toEqual(["t"]);
  });

  test("its tasks can run apart, and nothing is signalled before the publish", async () => {
    const p = await live();
    p.configure([entry(INCREMENT)]);
    const task = async (id) => (await p.task(id, "t", "run")).status;
    expect(await task("write_t")).toBe("passed");
    if (stagesElsewhere) {
      expect(await task("dq_positive")).toBe("passed");
      expect(await task("signal_t")).toBe("blocked");
      expect(await p.rows()).toEqual(["1:10"]);
      expect(await task("publish_t")).toBe("passed");
    }
    expect(await p.signals()).toEqual([]);
    expect(await task("signal_t")).toBe("passed");
    expect(await p.rows()).toEqual(["1:10", "2:20"]);
  });

  return { live, entry };
}
