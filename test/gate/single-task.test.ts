import { expect, test } from "vitest";
import { pipelines, POSITIVE, rebuilt } from "../support/pipeline";

const pipeline = pipelines();

async function chain(more = {}) {
  const b = rebuilt("b", "SELECT * FROM a", { dq_checks: [POSITIVE], ...more });
  const p = await pipeline("sqlite", [rebuilt("a", "SELECT 1 AS n"), b]);
  await p.run({ tables: ["a"] });
  async function tasks(runId, ...ids) {
    const ended = [];
    for (const id of ids) ended.push((await p.task(id, "b", runId)).status);
    return ended;
  }
  return { ...p, tasks };
}

test("tasks that share only the store take a table to its signal, and the last may be retried", async () => {
  const p = await chain();
  expect(new Set(await p.tasks("run", "wait_a", "write_b", "dq_positive", "signal_b"))).toEqual(new Set(["passed"]));
  const before = await p.store.list({});
  expect(await p.tasks("run", "signal_b")).toEqual(["passed"]);
  expect(await p.store.list({})).toEqual(before);
  expect(await p.signals()).toEqual(["a", "b"]);
});

test("a retried write voids its checks", async () => {
  const p = await chain();
  expect((await p.tasks("run", "write_b", "dq_positive", "write_b", "signal_b")).at(-1)).toBe("errored");
  expect(await p.signals()).toEqual(["a"]);
});

test("an overtaken run can neither check nor signal, whatever the other run has passed", async () => {
  const p = await chain();
  await p.tasks("first", "write_b", "dq_positive");
  await p.tasks("second", "write_b", "dq_positive");
  expect(await p.tasks("first", "dq_positive", "signal_b")).toEqual(["blocked", "blocked"]);
  expect(await p.signals()).toEqual(["a"]);
});

test("an upstream that is replaced between tasks blocks the signal", async () => {
  const p = await chain();
  await p.tasks("run", "write_b", "dq_positive");
  await p.run({ tables: ["a"] });
  expect(await p.tasks("run", "signal_b")).toEqual(["blocked"]);
});

test("a write that errored cannot be checked or signalled", async () => {
  const p = await chain({ sql: "CREATE TABLE b AS SELECT * FROM a; INSERT INTO b VALUES (nope)" });
  expect(await p.tasks("run", "write_b", "dq_positive", "signal_b")).toEqual(["errored", "blocked", "blocked"]);
});

test("a check that is cleared and then fails takes the signal back for good", async () => {
  const p = await chain();
  await p.tasks("run", "write_b", "dq_positive", "signal_b");
  await p.sql("UPDATE b SET n = -1");
  expect(await p.tasks("run", "dq_positive", "signal_b")).toEqual(["failed", "failed"]);
  expect(await p.signals()).toEqual(["a"]);
});

test("under continue, violations fail neither the check's task nor the signal's", async () => {
  const p = await chain({ on_failure: "continue", sql: "CREATE TABLE b AS SELECT -n AS n FROM a" });
  await p.tasks("run", "write_b");
  for (const id of ["dq_positive", "signal_b"]) {
    expect(await p.task(id, "b", "run")).toMatchObject({ status: "failed", failsRun: false });
  }
  expect(await p.signals()).toEqual(["a"]);
});

test("an unknown task is refused with the list of those that there are", async () => {
  await expect((await chain()).tasks("run", "dq_nope")).rejects.toThrow("wait_a, write_b, dq_positive, signal_b");
});
