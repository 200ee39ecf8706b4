import fs from "node:fs";
import { expect, test } from "vitest";
import { tollkeeper, tollkeeperJson } from "../support/cli";
import { querySqlite, sqliteProject } from "./projects";

const JOB = `DELETE FROM out;
INSERT INTO out
WITH big AS (SELECT n FROM numbers WHERE n > {{ floor }})
SELECT n * 10 AS tens, '{{ params.token }}' AS token FROM big;`;

function project(sql: string) {
  const root = sqliteProject(
    [{ table: "out", file: "job.sql" }],
    { params: { token: "${env:API_TOKEN}" } },
    { "job.sql": sql, ".env": "API_TOKEN=hunter22" },
  );
  querySqlite(root, "CREATE TABLE numbers AS SELECT 1 AS n UNION SELECT 2 UNION SELECT 3");
  querySqlite(root, "CREATE TABLE out AS SELECT 'kept' AS n");
  return root;
}

test("it shows the query that feeds the write, or a CTE, with no secret in its SQL and its rows unaltered, and writes nothing", async () => {
  const root = project(JOB);
  const { json } = await tollkeeperJson(root, ["preview", "out", "--ctx", "floor=1", "--limit", "1"]);
  expect(json).toMatchObject({
    columns: ["tens", "token"],
    rows: [[20, "hunter22"]],
    truncated: true,
    kinds: ["number", "text"],
  });
  expect(json.sql).toMatch(/\$\{env:\w+\}/);
  expect(json.sql).not.toContain("hunter22");
  const cte = await tollkeeper(root, ["preview", "job.sql", "--cte", "big", "--ctx", "floor=1"]);
  expect(cte.stdout).toBe("n\n2\n3\n2 rows\n");
  expect(querySqlite(root, "SELECT n FROM out")).toEqual([{ n: "kept" }]);
  expect(fs.readdirSync(root)).not.toContain(".tollkeeper");
});

test("a file with no entry can be previewed", async () => {
  const root = sqliteProject([], {}, { "loose.sql": "SELECT 1 AS one" });
  expect((await tollkeeperJson(root, ["preview", "loose.sql"])).json.rows).toEqual([[1]]);
});

test.each([
  ["no statement that writes", "DELETE FROM out RETURNING n", []],
  ["more than read", "WITH gone AS (DELETE FROM out RETURNING n) INSERT INTO out SELECT * FROM gone", []],
  ["temporary table t", "CREATE TEMP TABLE t AS SELECT 1; INSERT INTO out SELECT * FROM t", []],
  ["job.sql:3:3: no such column: nope", "INSERT INTO out\nSELECT n,\n  nope FROM numbers", []],
  ['Did you mean "big"?', JOB, ["--ctx", "floor=1", "--cte", "bug"]],
  ["is a range", JOB, ["--ctx", "floor=1..2"]],
])("it refuses, saying %s", async (cause, sql, args) => {
  const root = project(sql);
  expect(await tollkeeper(root, ["preview", "out", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(querySqlite(root, "SELECT n FROM out")).toEqual([{ n: "kept" }]);
});
