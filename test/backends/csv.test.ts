import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { loadProject } from "../../src/workspace/load";
import { at, pipelines, POSITIVE, statuses } from "../support/pipeline";
import { scratch, writeFiles } from "../support/scratch";

const pipeline = pipelines();
const NO_CONNECTIONS = { connections: undefined, defaults: { sensor_timeout: 0.2, poke_interval: 0.02 } };
const OLD = "\uFEFFid;n\r\n1;10\r\n";
const backend = { type: "csv", path: "out/t.csv" };

const node = (script, ...rest) => [process.execPath, "-e", script, "{table}", ...rest];
const appending = (text) => node("fs.appendFileSync(process.argv[1], process.argv[2])", text);
const entry = (command, more = {}) => ({ table: "t", backend, command, dq_checks: [POSITIVE], ...more });
const errorOf = ({ tasks }) => tasks.find(({ error }) => error)?.error;

async function project(tables, files = {}) {
  const p = await pipeline("sqlite", tables, { ...NO_CONNECTIONS, files });
  const read = (file = "out/t.csv") => fs.readFileSync(path.join(p.root, file), "utf8");
  return { ...p, read, folder: () => fs.readdirSync(path.join(p.root, "out")) };
}

/** A signalled file with the one row (1, 10), in a project with no connection. */
async function live() {
  const p = await project([entry(undefined)], { "out/t.csv": OLD });
  expect(statuses(await p.run())).toEqual({ t: "passed" });
  const signals = await p.store.list({});
  return {
    ...p,
    async write(command, more = {}, options = {}) {
      p.configure([entry(command, more)]);
      return (await p.run(options))[0];
    },
    async expectUntouched() {
      expect([p.read(), p.folder(), await p.store.list({})]).toEqual([OLD, ["t.csv"], signals]);
    },
  };
}

test("a failed audit, a failed write or a malformed file leaves the old file and the old signal", async () => {
  const p = await live();
  const failed = await p.write(appending("9;-1\r\n"));
  expect([failed.status, failed.tasks[1].sample.rows]).toEqual(["failed", [[9, -1]]]);
  await p.expectUntouched();
  expect(errorOf(await p.write(node("fs.writeFileSync(process.argv[1], 'id'); process.exit(3)")))).toContain("code 3");
  await p.expectUntouched();
  expect(errorOf(await p.write(appending("2;3;4"), { on_failure: "continue" }))).toMatch(/t\.csv.*line 3/);
  await p.expectUntouched();
});

test("an appending command starts from the live rows, and its bytes are published only after the checks", async () => {
  const p = await live();
  const seen = [];
  const onEvent = at("publish_t", () => seen.push(p.read()));
  expect((await p.write(appending('\r\n"02";2.50'), { engine: "local" }, { onEvent })).status).toBe("passed");
  expect([seen, p.read(), p.folder()]).toEqual([[OLD], `${OLD}\r\n"02";2.50`, ["t.csv"]]);
  expect(await p.store.list({})).toMatchObject([{ database: { engine: "csv", path: "out/t.csv" } }]);
});

test("under continue, violations are published with no signal", async () => {
  const p = await live();
  expect((await p.write(appending("9;-1"), { on_failure: "continue" })).status).toBe("failed");
  expect([p.read(), await p.signals()]).toEqual([`${OLD}9;-1`, []]);
});

test("a first run makes the folder, and a write that leaves no file is refused", async () => {
  const p = await project([entry(node("0"))]);
  expect(errorOf((await p.run())[0])).toContain("left no file");
  p.configure([entry(appending("n\n1\n"))]);
  expect((await p.run({ dryRun: true }))[0].tasks[0].sql).toContain(',"out/t.csv",');
  expect(statuses(await p.run())).toEqual({ t: "passed" });
  expect(p.read()).toBe("n\n1\n");
});

test("its tasks can run apart, and a stage that a dead run left is neither published nor kept", async () => {
  const p = await live();
  p.configure([entry(appending("7;70\r\n"))]);
  await p.task("write_t", "t", "dead");
  await p.task("dq_positive", "t", "dead");
  expect(p.folder()).toHaveLength(2);

  p.configure([entry(appending("2;20\r\n"))]);
  const ended = [];
  for (const [id, run] of [["write_t"], ["publish_t", "dead"], ["dq_positive"], ["publish_t"], ["signal_t"]]) {
    ended.push((await p.task(id, "t", run ?? "next")).status);
  }
  expect(ended).toEqual(["passed", "blocked", "passed", "passed", "passed"]);
  expect([p.read(), p.folder(), await p.signals()]).toEqual([`${OLD}2;20\r\n`, ["t.csv"], ["t"]]);
});

test("a second writer waits for the first, so neither's rows are lost", async () => {
  const p = await live();
  const untilGo = "setInterval(() => fs.existsSync('go') && process.exit(), 10)";
  let second;
  const startSecond = () => {
    const onEvent = ({ type }) => type === "waiting" && writeFiles(p.root, { go: "" });
    second = p.write(appending("3;3\r\n"), { sensor_timeout: 50 }, { onEvent });
  };
  const slow = node(`fs.appendFileSync(process.argv[1], "2;2\\r\\n"); ${untilGo}`);
  const first = await p.write(slow, {}, { onEvent: at("write_t", startSecond) });
  expect([first.status, (await second).status, p.read()]).toEqual(["passed", "passed", `${OLD}2;2\r\n3;3\r\n`]);
});

test("a command that writes nothing is refused, and one that writes the same bytes again is not", async () => {
  const p = await live();
  expect(errorOf(await p.write(node("fs.readFileSync(process.argv[1])")))).toContain("left {table} as it was");
  await p.expectUntouched();
  const same = await p.write(node("fs.writeFileSync(process.argv[1], process.argv[2])", OLD));
  expect([same.status, p.read()]).toEqual(["passed", OLD]);
});

test.each([
  ["the write", ({ type }) => type === "output"],
  ["the publish", at("publish_t", () => true)],
])("a row that another writer adds during %s stays, and ours are not published", async (_, isMoment) => {
  const p = await project([entry(node("console.log(); fs.appendFileSync(process.argv[1], '2;2')"))], {
    "out/t.csv": OLD,
  });
  const onEvent = (event) => isMoment(event) && fs.appendFileSync(path.join(p.root, "out/t.csv"), "3;3");
  expect(errorOf((await p.run({ onEvent }))[0])).toContain("something else has changed out/t.csv");
  expect([p.read(), p.folder(), await p.signals()]).toEqual([`${OLD}3;3`, ["t.csv"], []]);
});

test.each([
  ["out/t.csv", ["02-02"]],
  ["out/{{ ds[:7] }}.csv", ["01-31", "02-02"]],
])("with the path %s, a day's write takes the signals of the days whose file it replaces", async (file, days) => {
  const command = node("fs.writeFileSync(process.argv[1], 'n\\n1')");
  const p = await project([entry(command, { backend: { type: "csv", path: file }, dq_checks: [] })]);
  await p.run({ context: { ds: "2026-01-31..2026-02-02" } });
  expect((await p.signals()).sort()).toEqual(days.map((day) => `t [ds=2026-${day}]`));
});

test("an audit of a file that someone spoiled revokes its signal", async () => {
  const p = await live();
  writeFiles(p.root, { "out/t.csv": "id,n\n1,-1\n" });
  expect([statuses(await p.audit()), await p.signals()]).toEqual([{ t: "failed" }, []]);
});

test("a file that is a symbolic link stays one", async () => {
  const p = await project([entry(appending("2;20"))], { "real/t.csv": OLD });
  fs.mkdirSync(path.join(p.root, "out"));
  fs.symlinkSync("../real/t.csv", path.join(p.root, "out/t.csv"));
  await p.run();
  expect([p.read(), p.read("real/t.csv")]).toEqual([`${OLD}2;20`, `${OLD}2;20`]);
});

test("a path may differ by context, a pattern sees the file's own text, and a file can refer to another", async () => {
  const dq_checks = [
    { name: "cents", type: "pattern", column: "Price", regex: "^\\d+\\.\\d{2}$", where: "n > 9" },
    { name: "known", type: "references", column: "shop", to: "shops", to_column: "id" },
  ];
  const p = await project(
    [
      { table: "shops", backend: { type: "csv", path: "shops.csv" }, execution_ctx: {} },
      { table: "t", backend: { type: "csv", path: "in/{{ day }}.csv" }, dq_checks },
    ],
    {
      "shops.csv": "id\n007\n",
      "in/1.csv": "shop,price,n\n007,1.50,10\n007,free,9\n",
      "in/2.csv": "shop,price,n\n07,1.5,10\n",
    },
  );
  const results = await p.run({ context: { day: "1..2" } });
  expect(statuses(results)).toEqual({ shops: "passed", "t [day=1]": "passed", "t [day=2]": "failed" });
  expect(results[2].tasks.map(({ violations }) => violations)).toEqual([undefined, 1, 1, undefined]);
});

test("a sidecar's path starts beside it", async () => {
  const sidecar = { table: "t", backend: { type: "csv", path: "t.csv" }, command: appending("n\n1\n") };
  const p = await project([], { "jobs/t.sql": "SELECT 1", "jobs/t.tollkeeper.json": sidecar });
  await p.run();
  expect(p.read("jobs/t.csv")).toBe("n\n1\n");
});

test.each([
  [[{ backend, sql: "INSERT INTO t VALUES (1)" }], "cannot-run", "SQL cannot write a file"],
  [[{ backend, command: ["cp", "a", "out/t.csv"] }], "cannot-run", "has no {table}"],
  [[{ backend, engine_conn_id: "db" }], "cannot-run", "cannot see the file"],
  [[{ backend: { type: "csv" } }], "invalid-config", '"path" is missing'],
  [[{ engine: "local" }], "invalid-config", "checks a file"],
  [[{ backend }, { backend, table: "u" }], "duplicate-table", "already has an entry"],
])("%j is reported as %s", (entries, code, message) => {
  const tables = entries.map((keys) => ({ table: "t", ...keys }));
  const root = scratch({ ".tollkeeper.json": { tables } });
  const errors = loadProject(root, { env: {}, trusted: true })
    .problems()
    .filter(({ severity }) => severity === "error");
  expect(errors).toMatchObject([{ code, message: expect.stringContaining(message) }]);
});
