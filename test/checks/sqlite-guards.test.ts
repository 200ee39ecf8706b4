import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withNumberGuards } from "../../src/engines/sqlite/number-guards";
import { defineReaders } from "../../src/engines/sqlite/runtime/csv/functions";
import { fileQuery } from "../../src/engines/sqlite/runtime/csv/guards";

const OPERATORS = "+,-,*,/,%,<,<=,>,>=,=,==,<>,!=,&,|,<<,AND,OR,IS,IS NOT,IS NOT DISTINCT FROM,LIKE,NOT LIKE".split(
  ",",
);
const SHAPES = [
  "(?)",
  "- ?",
  "(NOT ?)",
  "abs(?)",
  "coalesce(?, ?)",
  "max(?, ?)",
  "CAST(? AS INTEGER)",
  "? IN (?, ?)",
  "? NOT IN (SELECT b FROM t)",
  "2 IN (SELECT 1 FROM t)",
  "(WITH total(n) AS (SELECT ?) SELECT n FROM total)",
  "? ISNULL",
  "? COLLATE BINARY",
  "? BETWEEN a AND ?",
  "? NOT BETWEEN (?) AND ?",
  "CASE WHEN ? THEN ? ELSE ? END",
  "CASE ? WHEN ? THEN ? END",
  "(SELECT sum(a * (?)) FILTER (WHERE ?) FROM t)",
  "EXISTS (SELECT * FROM t WHERE ? ORDER BY a, b DESC LIMIT 1 OFFSET 1)",
  "((?, ?) < (?, 2))",
  ...OPERATORS.map((operator) => `? ${operator} ?`),
];

const leaf = fc.constantFrom("a", "t.b", '"a"', "[b]", "t.end", "0", "2", "1.5", "NULL", "a/*<*/", "b -- >\n");
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof({ maxDepth: 4 }, leaf, {
    weight: 5,
    arbitrary: fc
      .tuple(fc.constantFrom(...SHAPES), tie("expression"), tie("expression"), tie("expression"))
      .map(([shape, ...parts]) => shape.replaceAll("?", () => parts.pop())),
  }),
}));

test("on rows that hold only numbers, a query with guards gives what it gives without", () => {
  const database = new Database(":memory:");
  defineReaders(database, () => ({}));
  database.exec("CREATE TABLE t (a, b, end); INSERT INTO t VALUES (1, 2, 3), (0, -1.5, NULL), (NULL, 2, 2), (3, 0, 1)");
  const rows = (sql) => database.prepare(sql).raw().all();
  const holds = (condition) => {
    const sql = `SELECT ${condition} FROM t`;
    let expected;
    try {
      expected = rows(sql);
    } catch {
      fc.pre(false);
    }
    expect(rows(withNumberGuards(sql))).toEqual(expected);
    for (const text of [sql, withNumberGuards(sql)])
      expect(rows(fileQuery(text).guarded(() => true))).toEqual(expected);
  };
  fc.assert(fc.property(expression, holds), { seed: 15, numRuns: 1000 });
});
