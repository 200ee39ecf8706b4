import { expect, test } from "vitest";
import { tollkeeper } from "../support/cli";
import { pipelines, POSITIVE, rebuilt } from "../support/pipeline";

const pipeline = pipelines();

test("a table's tasks run in processes of their own, with its checks side by side", async () => {
  const dq_checks = [POSITIVE, { name: "filled", type: "row_count", min: 1 }];
  const p = await pipeline("sqlite", [rebuilt("t", "SELECT 1 AS n", { sources: ["outside"], dq_checks })], {
    connections: { db: { type: "sqlite", path: "data.db", protected: true } },
  });
  const task = async (id, ...flags) =>
    (await tollkeeper(p.root, ["task", id, "--table", "t", "--run-id", "r", "--ctx", "ds=2026-01-01", ...flags])).code;

  expect(await Promise.all([task("wait_outside", "--once"), task("wait_outside"), task("write_t")])).toEqual([
    75, 1, 1,
  ]);
  await p.store.set({ table: "outside", context: { ds: "2026-01-01" } }, { by: "a test" });
  expect(await task("wait_outside", "--once")).toBe(0);
  expect(await task("write_t")).toBe(0);
  expect(await task("signal_t")).toBe(1);
  expect(await Promise.all([task("dq_positive"), task("dq_filled")])).toEqual([0, 0]);
  expect(await task("signal_t")).toBe(0);
  expect(await p.signals()).toContain("t [ds=2026-01-01]");
  expect(await Promise.all([task("dq_nope"), task("write_t", "--ctx", "hour=1..2")])).toEqual([2, 2]);
});
