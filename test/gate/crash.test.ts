import { describe, expect, test } from "vitest";
import { startCli } from "../support/cli";
import { ENDLESS, LOCAL_ENGINES, pipelines, rebuilt, statuses } from "../support/pipeline";

const pipeline = pipelines();

describe.each(LOCAL_ENGINES)("G6 on %s", (engine) => {
  test("kill -9 in the middle of a write leaves no signal, and the next run needs no repair", async () => {
    const p = await pipeline(engine, [rebuilt("t", "SELECT 1 AS n")]);
    await p.run();
    const stall = engine === "sqlite" ? ENDLESS : "SELECT pg_sleep(2)";
    p.configure([{ table: "t", sql: `DELETE FROM t; ${stall}; ${ENDLESS}` }]);
    const { child, ended } = startCli(p.root, ["run"]);
    await expect.poll(() => p.sql("SELECT * FROM t"), { timeout: 50_000 }).toEqual([]);
    child.kill("SIGKILL");
    await ended;
    expect(await p.signals()).toEqual([]);

    // The dead run's lease is far from expired; only the engine's lock can show that it is over.
    p.storeSql("UPDATE tollkeeper_leases SET expires_at = expires_at * 2");
    p.configure([rebuilt("t", "SELECT 2 AS n")]);
    expect(statuses(await p.run({ sensorTimeoutSeconds: 50 }))).toEqual({ t: "passed" });
  });
});

test("G4: a dead client's statement, which the server finishes, cannot land under the next run's signal", async () => {
  const late = "INSERT INTO t SELECT 'late' FROM (SELECT pg_advisory_xact_lock_shared(7)) AS gate";
  const p = await pipeline("postgres", [{ table: "t", sql: late }]);
  await p.sql("CREATE TABLE t (s text)");
  const holding = p.sql("SELECT pg_advisory_xact_lock(7), pg_sleep(600)").catch(() => undefined);
  const waiters = (event) =>
    p.sql(`SELECT pid FROM pg_stat_activity WHERE wait_event = '${event}' AND datname = current_database()`);
  await expect.poll(() => waiters("PgSleep"), { timeout: 50_000 }).toHaveLength(1);
  const { child, ended } = startCli(p.root, ["run"]);
  await expect.poll(() => waiters("advisory"), { timeout: 50_000 }).toHaveLength(1);
  child.kill("SIGKILL");
  await ended;

  const release = async () => p.sql(`SELECT pg_cancel_backend(${(await waiters("PgSleep"))[0].pid})`);
  p.configure([{ table: "t", sql: "DELETE FROM t; INSERT INTO t VALUES ('new')" }]);
  let released;
  const onEvent = ({ type }) => (type === "waiting" || type === "table-ended") && (released ??= release());
  expect(statuses(await p.run({ sensorTimeoutSeconds: 50, onEvent }))).toEqual({ t: "passed" });
  await Promise.all([holding, released]);
  await expect
    .poll(() => p.sql("SELECT pid FROM pg_stat_activity WHERE query LIKE 'INSERT%late%'"), { timeout: 50_000 })
    .toEqual([]);
  expect(await p.sql("SELECT * FROM t")).toEqual([{ s: "new" }]);
});
