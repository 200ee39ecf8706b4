import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { openConnection } from "../../src/connections/open";
import { describeChecks } from "./suite";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-"));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

describeChecks(
  "sqlite",
  () => openConnection({ id: "it", type: "sqlite", path: "shop.db", protected: false }, { root, env: {} }),
  ({ run, verdict, session }) => {
    test("a check may name as many columns as a table can have", async () => {
      const columns = Array.from({ length: 2000 }, (_, index) => `c${index}`);
      await session().execute(`CREATE TABLE wide (${columns}); INSERT INTO wide (c1999) VALUES (1), (1)`);
      const of = (type) => verdict({ type, columns }, { table: "wide" });
      expect([await of("not_null"), await of("unique")]).toEqual(["failed 2", "failed 1"]);
    });

    test.each([
      ["20260101", "failed 1"],
      ["'20260101'", "failed 1"],
      ["20251231", "passed 0"],
      ["20251399", "failed 1"],
      ["2026", "failed 1"],
      ["'12:00'", "failed 1"],
      ["'2025-02-30'", "failed 1"],
      ["unixepoch('2025-12-31')", "passed 0"],
      ["unixepoch('1960-01-01')", "passed 0"],
      ["julianday('2025-12-31')", "passed 0"],
    ])("%s under the latest date 2025-12-31 ends %s", async (value, expected) => {
      const table = `(SELECT ${value} AS day)`;
      expect(await verdict({ type: "range", column: "day", max: "2025-12-31" }, { table })).toBe(expected);
    });

    test.each([
      { type: "expression", expression: "n >= 0" },
      { type: "expression", expression: "id * n BETWEEN 0 AND 99" },
      { sql: "WITH t AS (SELECT n AS m FROM {table}) SELECT * FROM t WHERE -1 > t.m" },
      { sql: "SELECT sum(n) FROM {table}", expect: "true" },
    ])("%j is an error, since it takes a word for a number", async (spec) => {
      await expect(run(spec, { table: "texts" })).rejects.toThrow('"n/a" is used as a number');
    });

    test("digits in a column of text are compared as a number, and the sample keeps its names", async () => {
      const sql = "SELECT n * 2, abs(id) < 1 FROM {table} WHERE n <> 'n/a' AND n > 9";
      const { sample } = await run({ sql }, { table: "texts" });
      expect([sample.columns.map(({ name }) => name), sample.rows]).toEqual([["n * 2", "abs(id) < 1"], [[20, 1]]]);
    });
  },
);
