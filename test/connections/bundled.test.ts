import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCli } from "../support/cli";
import { scratch } from "../support/scratch";
import { serveHttp } from "../support/servers/http";
import { queryPostgres, startPostgres, type PostgresServer } from "../support/servers/postgres";
import { freePort } from "../support/servers/process";
import { startSnowflakeMock } from "../support/servers/snowflake";
import { runIn, signalledIn } from "./built-cli";
import { PATIENTLY, connectionTo } from "./conformance";

const WRITE = "CREATE TABLE IF NOT EXISTS orders AS SELECT 1 AS id";

const project = (connection: object, sql = WRITE, files = {}) =>
  scratch({
    ".tollkeeper.json": { connections: { dw: connection }, tables: [{ table: "orders", conn_id: "dw", sql }] },
    ...files,
  });

let postgres: PostgresServer;
beforeAll(async () => void (postgres = await startPostgres({ hba: ["host all ann 127.0.0.1/32 scram-sha-256"] })));
afterAll(() => postgres?.stop());

test("a run on SQLite loads no other engine's driver", async () => {
  const spy = 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));';
  const root = project({ type: "sqlite", path: "shop.db" }, WRITE, { "spy.cjs": spy });
  const { statuses, stderr } = await runIn(root, [], { NODE_OPTIONS: "--require ./spy.cjs" });
  expect(statuses).toEqual({ orders: "passed" });
  expect(stderr.match(/vendor-.*/g)).toEqual(["vendor-better-sqlite3.js"]);
});

test("SQLite's process ends with a killed run, even in the middle of a statement", async () => {
  const endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
  const root = project({ type: "sqlite", path: "shop.db" }, `BEGIN; ${WRITE}; ${endless}; COMMIT`);
  const run = startCli(root, ["run"]);
  await vi.waitFor(() => expect(fs.existsSync(path.join(root, "shop.db-journal"))).toBe(true), PATIENTLY);
  const successor = await connectionTo({ type: "sqlite", path: "shop.db" }, { root }).acquire();
  expect(await successor.tryLock(["orders"])).toBe(false);
  run.child.kill("SIGKILL");
  await vi.waitFor(async () => expect(await successor.tryLock(["orders"])).toBe(true), PATIENTLY);
  expect(await successor.catalog()).toEqual([]);
});

test("AIRFLOW_CONN_DW overrides the config, and a wrong password leaves the signal and stays secret", async () => {
  await queryPostgres(postgres.url, "CREATE USER ann SUPERUSER PASSWORD 'sesame'");
  const root = project({ type: "postgres", host: "127.0.0.1", port: await freePort() });
  const login = (password: string) => ({ AIRFLOW_CONN_DW: postgres.url.replace("postgres@", `ann:${password}@`) });
  expect((await runIn(root, [], login("sesame"))).statuses).toEqual({ orders: "passed" });
  const { statuses, stdout, stderr } = await runIn(root, [], login("hunter2"));
  expect([statuses, await signalledIn(root)]).toEqual([{ orders: "errored" }, ["orders"]]);
  expect(stdout).toMatch(/Cannot connect to \\"dw\\".*password authentication failed/);
  expect(stdout + stderr).not.toContain("hunter2");
});

test("the bundled Snowflake SDK writes a table, probes no platform, and leaves no log behind", async () => {
  const mock = await startSnowflakeMock();
  const root = project({ type: "snowflake", ...mock.address, user: "ann", password: "sesame" });
  expect((await runIn(root)).statuses).toEqual({ orders: "passed" });
  expect(mock.statements.filter(({ sql }) => sql === WRITE)).toHaveLength(1);
  expect(mock.logins[0]).toMatchObject({ CLIENT_ENVIRONMENT: { PLATFORM: ["disabled"] } });
  expect(fs.readdirSync(root).sort()).toEqual([".tollkeeper", ".tollkeeper.json"]);
});

test("a run ends when Snowflake's login times out, though the SDK would wait on", async () => {
  const { address } = await startSnowflakeMock();
  const { port } = await serveHttp(() => new Promise(() => {}));
  const options = { ...address.options, connect_timeout: "2" };
  const { stdout } = await runIn(project({ type: "snowflake", ...address, port, options, user: "ann", password: "x" }));
  expect(stdout).toContain("no answer within 2 s");
});

test("the bundled HTTP client writes a table on Trino", async () => {
  const { port, requests } = await serveHttp(() => ({ body: { id: "q" } }));
  expect((await runIn(project({ type: "trino", host: "127.0.0.1", port }))).statuses).toEqual({ orders: "passed" });
  expect(requests.filter(({ body }) => body.toString() === WRITE)).toHaveLength(1);
});

test("an environment's own connection outranks AIRFLOW_CONN, but for a task, which keeps the config's schema", async () => {
  const [dev, production] = [await postgres.createDatabase(), await postgres.createDatabase()];
  for (const url of [dev, production]) await queryPostgres(url, "CREATE SCHEMA mart");
  const connections = { dw: { type: "postgres", url: dev, schema: "mart" } };
  const root = scratch({
    ".tollkeeper.json": { environments: { dev: { connections } }, tables: [{ table: "orders", sql: WRITE }] },
    ".env": `AIRFLOW_CONN_DW=${production}`,
  });
  const schemasIn = (url) => queryPostgres(url, "SELECT schemaname FROM pg_stat_user_tables");
  const inMart = [{ schemaname: "mart" }];

  expect((await runIn(root, ["--env", "dev"])).statuses).toEqual({ orders: "passed" });
  expect([await schemasIn(dev), await schemasIn(production)]).toEqual([inMart, []]);
  const task = ["task", "write_orders", "--table=orders", "--run-id=1", "--env=dev", "--take-over"];
  expect((await startCli(root, task).ended).code).toBe(0);
  expect(await schemasIn(production)).toEqual(inMart);
});

test("a run asks before it writes to a protected database that an environment spells another way", async () => {
  const url = await postgres.createDatabase();
  const root = scratch({
    ".tollkeeper.json": {
      connections: { dw: { type: "postgres", url, protected: true } },
      environments: { mine: { connections: { dw: { type: "postgres", url: url.replace("127.0.0.1", "localhost") } } } },
      tables: [{ table: "orders", sql: WRITE }],
    },
  });
  const { code, stderr } = await startCli(root, ["run", "--env=mine"]).ended;
  expect([code, stderr]).toEqual([2, expect.stringContaining("pass --yes")]);
});
