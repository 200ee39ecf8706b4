import { expect, test } from "vitest";
import * as library from "../../src/index";
import { scratch } from "../support/scratch";
import { shop } from "./shop";

const SQL = "CREATE TABLE sales AS SELECT 1 AS n";
const group = (more = {}) => library.tollkeeperSqlTaskGroup({ ...shop().on, table: "sales", sql: SQL, ...more });
const project = () => library.loadProject(scratch({ ".tollkeeper.json": { tables: [] } }));
const passthrough = () => new library.SqlPassthroughBackend();

class Own extends library.BaseOperator {
  execute() {}
}

test.each([
  ["dq_checks", "dqChecks", (option) => group(option)],
  ["dq_checks", "checks", (option) => library.tollkeeperTaskGroup({ table: "t", ...option })],
  ["dry_run", "dryRun", (option) => group().run(option)],
  ["dry_run", "dryRun", (option) => project().run(option)],
  ["recrod", "record", (option) => project().audit(option)],
  ["run_id", "runId", (option) => group().runTask("write_sales", option)],
  ["env", "environment", (option) => library.loadProject(".", option)],
  ["conn_id", "connId", (option) => new library.SqlOperator({ sql: SQL, ...option })],
  ["task_id", "taskId", (option) => new Own(option)],
  ["tolerence", "tolerance", (option) => new library.DqSqlCheck({ name: "c", sql: SQL, ...option })],
  ["paht", "path", (option) => new library.CsvBackend(option)],
  ["sensor_timeout", "sensorTimeout", (option) => new library.TollkeeperSensor(option)],
  ["expected_checks", "expectedChecks", (option) => new library.TollkeeperSignalEmitter(option)],
  ["checks", "check", (option) => new library.TollkeeperDqOperator(option)],
  ["signal_store", "signalStore", (option) => new library.Tollkeeper(passthrough(), option)],
  ["execution_ctx", "executionCtx", (option) => new library.Tollkeeper(passthrough()).table("t", option)],
  ["dialct", "dialect", (option) => library.extractLineage(SQL, option)],
])("%s is refused, and %s suggested", async (written, meant, use) => {
  await expect(async () => use({ [written]: true })).rejects.toThrow(
    `no option "${written}". Did you mean "${meant}"?`,
  );
});

test("an option of another call is refused, but a subclass may pass on its own", async () => {
  await expect(project().audit({ dryRun: true })).rejects.toThrow('"dryRun"');
  expect(() => new library.SwapBackend({ schema: "stage" })).toThrow('"schema"');
  expect(new Own({ taskId: "load", url: "x" }).taskId).toBe("load");
});

test("a context that is empty, impossible or unused is refused", async () => {
  expect(() => group({ executionCtx: { ds: undefined } })).toThrow("ds is empty");
  await expect(group().run({ executionCtx: { date: "2026-03-04" } })).rejects.toThrow('"date"');
  await expect(shop().on.signalStore.set("sales", { ds: "2026-02-30" })).rejects.toThrow("no such date");
});

test("an emitter gives no signal after a check that it does not expect has failed", async () => {
  const on = { ...shop().on, table: "sales" };
  await library.tollkeeperSqlTaskGroup({ ...on, sql: `DROP TABLE sales; ${SQL}` }).run();
  const check = (name, min) => new library.TollkeeperDqOperator({ ...on, check: { name, type: "row_count", min } });
  await expect(check("many", 5).execute({ runId: "1" })).rejects.toThrow("many");
  await check("some", 1).execute({ runId: "1" });
  const emitter = new library.TollkeeperSignalEmitter({ ...on, expectedChecks: ["some"] });
  await expect(emitter.execute({ runId: "1" })).rejects.toThrow("check many failed");
  expect(await on.signalStore.list()).toEqual([]);
});
