import { expect, test } from "vitest";
import { ExactNumber } from "../../src/model/config-values";
import { pipelines } from "../support/pipeline";
import { writeFiles } from "../support/scratch";

const pipeline = pipelines();

/** The config is text, since JavaScript could not hold its numbers. */
async function project(entry, top = "") {
  const made = await pipeline("sqlite", []);
  const connections = '"connections": {"db": {"type": "sqlite", "path": "data.db"}}';
  writeFiles(made.root, {
    ".tollkeeper.json": `{${connections}, ${top} "tables": [{"table": "t", "conn_id": "db", ${entry}}]}`,
  });
  return made;
}

test.each([
  ['"type": "accepted_values", "values": [9007199254740993]', "9007199254740993", "passed"],
  ['"type": "accepted_values", "values": [9007199254740993]', "9007199254740992", "failed"],
  ['"type": "accepted_values", "values": [9007199254740993.0, 1.0]', "9007199254740992", "failed"],
  ['"type": "accepted_values", "values": [2.0], "tolerance": 0.0', "2", "passed"],
  ['"type": "range", "min": 9007199254740993', "9007199254740992", "failed"],
  ['"type": "range", "min": 1.0, "max": 9007199254740993', "9007199254740993", "passed"],
  ['"type": "range", "max": 9007199254740995', "9007199254740996", "failed"],
])("the check {%s} on %s has %s", async (keys, value, status) => {
  const { run } = await project(
    `"write": "replace", "sql": "SELECT ${value} AS n", "dq_checks": [{"name": "c", "column": "n", ${keys}}]`,
  );
  expect((await run())[0].status).toBe(status);
});

test("a context keeps every digit, and keys that take plain numbers take 5.0", async () => {
  const { run, signals } = await project(
    `"write": "replace", "sql": "SELECT 1 AS n", "timeout": 30.0, "execution_ctx": {"id": 9007199254740993, "v": 1.0},
     "dq_checks": [{"name": "c", "type": "row_count", "min": 1.0, "max": 1e3}]`,
  );
  await run();
  expect(await signals()).toEqual(["t [id=9007199254740993, v=1]"]);
});

test("floats, large integers and the order of keys reach templates from every layer", async () => {
  const text = "{{ params.big }} {{ params.by|join }} {{ params|join }} {{ rate }} {{ 7 / params.two }}";
  const check = "SELECT 1 FROM {table} WHERE '{{ params.own }} {{ params|last }}' <> '3.0 0'";
  const { run, sql } = await project(
    `"write": "replace", "sql": "SELECT 7 / {{ params.two }} AS n, '${text}' AS s",
     "params": {"5": 0, "big": 9007199254740993, "by": {"10": 0, "2": 0, "a": 0, "1": 0}},
     "dq_checks": [{"name": "c", "sql": "${check}", "params": {"own": 3.0, "0": 0}}]`,
    '"params": {"two": 2.0, "9": 0}, "variables": {"rate": 1e2},',
  );
  expect((await run())[0].status).toBe("passed");
  expect(await sql("SELECT * FROM t")).toEqual([{ n: 3.5, s: "9007199254740993 102a1 two95bigby 100.0 3.5" }]);
});

test.each([
  ["2.0", "2"],
  ["1e3", "1000"],
  ["1000000000000000000000", "1000000000000000000000"],
  ["-99999999999999999.99", "-99999999999999999.99"],
  ["0.12345678901234567890", "0.12345678901234567890"],
])("%s is written into SQL as %s", (written, text) => expect(String(ExactNumber.from(written))).toBe(text));
