import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { toJunit } from "../../src/export/junit";
import { CommandOperator, registerDefaults, tollkeeperTaskGroup } from "../../src/index";
import { shop } from "../library/shop";
import { pipelines, rebuilt } from "../support/pipeline";

const pipeline = pipelines();

const env = {
  SALT: "pep'per-4711\nsecond-line",
  FLOOR: "48213",
  LIMIT: "1000",
  SCHEMA: "reporting",
  UNUSED_TOKEN: "21000",
};
const params = { salt: "${env:SALT}", floor: "${env:FLOOR}", limit: "${env:LIMIT}", schema: "${env:SCHEMA}" };
const SALT = `'{{ params.salt | replace("'", "''") }}'`;

async function reported(p) {
  const events = [];
  const results = await p.run({ env, onEvent: (event) => events.push(event) });
  return { results, events, text: JSON.stringify([events, results]) };
}

test("a failed check shows references in its SQL, its rows as they are, and stores no value", async () => {
  const dq_checks = [
    { name: "big", sql: `SELECT n, ${SALT} IS NULL FROM {table} WHERE n > {{ params.limit }} AND n <> 1000` },
    { name: "shape", type: "schema", columns: ["n", "c{{ params.floor }}"] },
  ];
  const p = await pipeline("sqlite", [rebuilt("t", "SELECT '21000.50' AS n", { dq_checks })], { params });
  const { results, text } = await reported(p);
  const [, big, shape] = results[0].tasks;
  expect(big.sql).toBe("SELECT n, '${env:SALT}' IS NULL FROM t WHERE n > ${env:LIMIT} AND n <> 1000");
  expect(big.sample.rows).toEqual([["21000.50", 0]]);
  expect(shape.details).toMatch(/^1 violation .*\*\*\*/);
  const store = fs.readdirSync(`${p.root}/.tollkeeper`).map((file) => fs.readFileSync(`${p.root}/.tollkeeper/${file}`));
  expect(text + store.join("")).not.toMatch(/4711|second-line|48213/);
});

test("an engine's error hides a value and keeps a table's name, and JUnit holds no row", async () => {
  const tables = [
    rebuilt("a", `SELECT upper(${SALT})::int AS n`),
    rebuilt("b", "SELECT * FROM {{ params.schema }}.gone", { sources: [] }),
    { table: "c", sql: "CREATE TABLE c (n int NOT NULL, who text); INSERT INTO c VALUES (NULL, 'ann@example.com')" },
  ];
  const { results } = await reported(await pipeline("postgres", tables, { params }));
  const [a, b, c] = results.map(({ tasks }) => tasks[0].error);
  expect(a).toBe('invalid input syntax for type integer: "***"');
  expect(b).toBe('relation "reporting.gone" does not exist');
  expect(c).toContain("ann@example.com");
  expect(toJunit(results)).toContain("violates not-null constraint");
  expect(toJunit(results)).not.toMatch(/ann@|Failing row/);
});

test("a command's output hides each line of a value, and leaves counts and other variables", async () => {
  const script = "console.log(process.argv[1], '\\n1000 rows of', process.env.UNUSED_TOKEN)";
  const command = [process.execPath, "-e", script, "{{ params.salt }}", "{{ params.limit }}"];
  const { events } = await reported(await pipeline("sqlite", [{ table: "t", command }], { params }));
  const lines = events.flatMap(({ type, text }) => (type === "output" ? text.trim() : []));
  expect(lines).toEqual(["***", "***", "1000 rows of 21000"]);
});

test("a table that only a check reads keeps its name too", async () => {
  const dq_checks = [{ name: "c", sql: "SELECT * FROM {table} JOIN {{ params.schema }}.gone USING (n)" }];
  const { results } = await reported(
    await pipeline("sqlite", [rebuilt("t", "SELECT 1 AS n", { dq_checks })], { params }),
  );
  expect(results[0].tasks[1]).toMatchObject({
    error: "no such table: reporting.gone",
    sql: "SELECT * FROM t JOIN reporting.gone USING (n)",
  });
});

test("a value in a context names its signal, so sensors find it and reasons spell it", async () => {
  const execution_ctx = { area: "{{ params.schema }}" };
  const tables = [rebuilt("a", "SELECT 1 AS n", { execution_ctx }), rebuilt("b", "SELECT * FROM a")];
  const p = await pipeline("sqlite", tables, { params });
  expect((await p.run({ env, tables: ["b"] }))[0].reason).toContain("a [area=reporting]");
  await p.run({ env });
  expect(await p.signals()).toEqual(["a [area=reporting]", "b"]);
});

test("the library's command is masked in its dry run and its events", async () => {
  vi.stubEnv("PIN", "4821");
  onTestFinished(() => void vi.unstubAllEnvs());
  registerDefaults();
  const operator = new CommandOperator({ command: ["echo", "pin", "{{ params.pin }}"] });
  const group = tollkeeperTaskGroup({ ...shop().on, table: "sales", operator, params: { pin: "${env:PIN}" } });
  expect((await group.run({ dryRun: true }))[0].tasks[0].sql).toBe('["echo","pin","${env:PIN}"]');
  const lines = [];
  await group.run({ onEvent: ({ type, text }) => type === "output" && lines.push(text) });
  expect(lines).toEqual(["pin ***"]);
});
