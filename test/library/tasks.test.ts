import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import {
  BaseBackend,
  BaseCheck,
  BaseOperator,
  CommandOperator,
  CsvBackend,
  registerDefaults,
  SqlOperator,
  SqlPassthroughBackend,
  StagingStrategy,
  StrategyRegistry,
  strategyRegistry,
  SwapBackend,
  TollkeeperDqOperator,
  TollkeeperOperator,
  TollkeeperSensor,
  TollkeeperSignalEmitter,
  TollkeeperStrategy,
  tollkeeperTaskGroup,
} from "../../src/index";
import { NO_REFUNDS, shop } from "./shop";

test("a strategy gives a command the stage as an argument, and takes it back", async () => {
  class Job extends CommandOperator {}
  class OutputFlag extends TollkeeperStrategy {
    redirect(job, versionRef) {
      job.command = [...job.command, "--into", versionRef];
    }
    restore(job) {
      job.command = job.command.slice(0, -2);
    }
  }
  strategyRegistry.register(Job, OutputFlag);
  const { root, signalStore, signals } = shop({
    "job.cjs": "require('fs').writeFileSync(process.argv[3], 'total\\n5\\n')",
  });
  const operator = new Job({ command: [process.execPath, "job.cjs"] });
  const backend = new CsvBackend({ path: "sales.csv" });
  const options = { root, signalStore, table: "sales", operator, backend, checks: [NO_REFUNDS], engine: "local" };
  const { tasks } = await new TollkeeperOperator({ ...options, taskId: "export" }).execute();
  expect(tasks.map(({ id }) => id)).toEqual(["export", "dq_no_refunds", "publish_sales", "signal_sales"]);
  expect([fs.readFileSync(path.join(root, "sales.csv"), "utf8"), await signals()]).toEqual(["total\n5\n", ["sales"]]);
  expect(operator.command).toHaveLength(2);
});

test("an operator of one's own needs a strategy, which restores it also when it throws", async () => {
  class Loader extends BaseOperator {
    destination = "sales";
    values = "(1, 5)";
    async execute({ execute }) {
      await execute(`INSERT INTO ${this.destination} VALUES ${this.values}`);
    }
  }
  class Destination extends TollkeeperStrategy {
    redirect(loader, versionRef) {
      [this.original, loader.destination] = [loader.destination, versionRef];
    }
    restore(loader) {
      loader.destination = this.original;
    }
  }
  const { on, sql } = shop();
  const operator = new Loader();
  const gated = new TollkeeperOperator({
    ...on,
    table: "sales",
    operator,
    backend: new SwapBackend(),
    checks: [NO_REFUNDS],
  });
  await expect(gated.execute()).rejects.toThrow(TypeError);
  strategyRegistry.register(Loader, Destination);
  await gated.execute();
  operator.values = "(2, -5)";
  await expect(gated.execute()).rejects.toThrow("check no_refunds failed");
  operator.values = "(nope)";
  await expect(gated.execute()).rejects.toThrow("errored");
  expect([operator.destination, sql("SELECT total FROM sales")]).toEqual(["sales", [5]]);
});

test("a backend that stages elsewhere refuses what would write the live table", async () => {
  const { on, sql } = shop();
  const strategies = new StrategyRegistry();
  registerDefaults(strategies);
  const run = (operator, backend = new SwapBackend()) =>
    tollkeeperTaskGroup({ ...on, table: "sales", strategies, operator, backend }).run();
  const insert = (id) => new SqlOperator({ sql: `INSERT INTO sales VALUES (${id}, 5)` });
  await expect(run(insert(1))).rejects.toThrow("PassThroughStrategy");
  await expect(run(new CommandOperator({ command: ["load", "sales"] }))).rejects.toThrow("{table}");
  await run(insert(2), new SqlPassthroughBackend());
  strategies.register(SqlOperator, StagingStrategy);
  await run(insert(3));
  expect(sql("SELECT id FROM sales")).toEqual([2, 3]);
});

test("a backend and a check of one's own go through the gate", async () => {
  class Draft extends BaseBackend {
    async createVersion(table, { execute }) {
      await execute(`CREATE TABLE draft AS SELECT * FROM ${table} LIMIT 0`);
      return "draft";
    }
    async publishVersion(table, versionRef, database) {
      await database.execute(`INSERT INTO ${table} SELECT * FROM ${versionRef}`);
      await this.rollbackVersion(table, versionRef, database);
    }
    rollbackVersion(_table, versionRef, { execute }) {
      return execute(`DROP TABLE ${versionRef}`);
    }
  }
  class Even extends BaseCheck {
    async run({ table, query }) {
      return (await query(`SELECT total FROM ${table}`)).filter(({ total }) => total % 2).length;
    }
  }
  const { on, sql, tables } = shop();
  const run = (total, check = new Even({ name: "even" }), backend = new Draft()) =>
    tollkeeperTaskGroup({
      ...on,
      table: "sales",
      sql: `INSERT INTO sales VALUES (${total}, ${total})`,
      backend,
      checks: [check],
    }).run();
  await expect(run(3)).rejects.toThrow("check even failed");
  await run(4);
  await expect(run(6, Object.assign(new Even({ name: "vague" }), { run: () => false }))).rejects.toThrow("must return");
  await expect(run(6, { name: "blind", sql: "SELECT 1", expect: "true" })).rejects.toThrow("has no {table}");
  const inPlace = Object.assign(new Draft(), { createVersion: () => "main.SALES" });
  await expect(run(6, undefined, inPlace)).rejects.toThrow("named the live table");
  expect([sql("SELECT total FROM sales"), tables()]).toEqual([[4], ["sales", "tickets"]]);
});

test("the emitter signals only once every expected check has passed in its run, which a sensor then sees", async () => {
  const { on, signalStore } = shop();
  const tickets = { ...on, table: "tickets" };
  const check = (one, runId) => new TollkeeperDqOperator({ ...tickets, check: one }).execute({ runId });
  const emitter = new TollkeeperSignalEmitter({ ...tickets, expectedChecks: ["no_refunds", "filled"] });
  const sensor = new TollkeeperSensor({ table: "tickets", signalStore, sensorTimeout: 0 });

  await check(NO_REFUNDS, "1");
  await expect(emitter.execute({ runId: "1" })).rejects.toThrow("no result for filled");
  await expect(sensor.execute()).rejects.toThrow("No signal for tickets");
  await check({ name: "filled", type: "row_count", min: 1 }, "1");
  await emitter.execute({ runId: "1" });
  expect(await sensor.execute()).toMatchObject({ summary: "2 checks passed" });

  await expect(check({ name: "filled", type: "row_count", min: 9 }, "2")).rejects.toThrow("check filled failed");
  expect(await sensor.poke()).toBeUndefined();
});
