import { expect, test } from "vitest";
import { missingPlaceholder } from "../../src/checks/placeholders";
import { prepareCheck } from "../../src/checks/prepare";
import { checkSchema } from "../../src/checks/schema";
import { engineNamed } from "../../src/engines/registry";

function sqlOf(spec, { engine = "postgres", ...options } = {}) {
  const render = (text) => text.replaceAll("{{ x }}", "X").replaceAll("{{ empty }}", "");
  const check = prepareCheck(checkSchema.parse({ name: "it", ...spec }), {
    engine: engineNamed(engine),
    context: {},
    render,
    ...options,
  });
  return check.sql("staged");
}

test("only {table} and {partition} are filled in, and not in comments", () => {
  const sql =
    "SELECT * /* {partition} */ FROM {table} WHERE {partition} AND a ~ '^\\d{3}--$' AND b = '{other}{table}';";
  expect(sqlOf({ sql }, { partition: "c = '$&{table}' OR d" })).toBe(
    "SELECT * /* {partition} */ FROM staged WHERE (c = '$&{table}' OR d) AND a ~ '^\\d{3}--$' AND b = '{other}staged'",
  );
});

test("SQL from a file is rendered like inline SQL", () => {
  expect(sqlOf({ file: "a.sql" }, { fileText: "SELECT {{ x }} FROM {table};\r\n" })).toBe("SELECT X FROM staged");
});

test("the values of a typed check may be templates", () => {
  expect(sqlOf({ type: "accepted_values", column: "{{ x }}", values: ["{{ x }}"], where: "a = {{ x }}" })).toBe(
    `SELECT * FROM staged WHERE (a = X) AND "X" IS NOT NULL AND ("X" NOT IN ('X'))`,
  );
});

test("a table that references itself finds its parents among the staged rows", () => {
  const spec = { type: "references", column: "boss", to: "people", to_column: "id" };
  expect(sqlOf(spec)).toContain("FROM people");
  expect(sqlOf(spec, { isOwnTable: (name) => name === "people" })).not.toContain("people");
});

test.each([
  ["sqlite", `CAST("a b" AS TEXT) REGEXP '\\w''x'`],
  ["postgres", `CAST("a b" AS text) COLLATE "default" ~ E'\\\\w''x'`],
  ["trino", `regexp_like(CAST("a b" AS varchar), '\\w''x')`],
  ["mysql", "CONVERT(`a b` USING utf8mb4) REGEXP _utf8mb4 X'283f2d696d7378295c772778'"],
  ["spark", "AS STRING) RLIKE '\\\\w\\'x'"],
  ["snowflake", `REGEXP_INSTR(COLLATE(TO_VARCHAR("a b"), ''), '\\\\w`],
])("names and patterns are quoted for %s", (engine, expected) => {
  expect(sqlOf({ type: "pattern", column: "a b", regex: "\\w'x" }, { engine })).toContain(expected);
});

test("Snowflake gets a regex's flags apart", () => {
  expect(sqlOf({ type: "pattern", column: "a", regex: "(?i)^(?:a|b)$" }, { engine: "snowflake" })).toContain(
    "'^(a|b)$', 1, 1, 0, 'ci')",
  );
});

test.each([
  [{ sql: "DELETE FROM {table}" }, /writes/],
  [{ sql: "WITH gone AS (DELETE FROM {table} RETURNING *) SELECT * FROM gone" }, /writes/],
  [{ sql: "SELECT * INTO copy FROM {table}" }, /writes/],
  [{ sql: "SELECT * FROM {table} WHERE false; SELECT * FROM {table}" }, /2 statements/],
  [{ sql: "COMMIT", expect: "true" }, /starts with SELECT/],
  [{ sql: "-- nothing", expect: "true" }, /0 statements/],
  [{ sql: "-- of {table}\nSELECT * FROM orders" }, /must contain \{table\}/],
  [{ sql: "SELECT * FROM {table} WHERE {partition}" }, /no "partition"/],
  [{ type: "row_count", min: 1, where: "true); DROP TABLE t; SELECT (1" }, /3 statements/],
  [{ type: "pattern", column: "a", regex: "{{ x }}(" }, /Invalid regular expression/],
  [{ type: "pattern", column: "a", regex: "{{ empty }}" }, /empty/],
])("%j is refused before it runs", (spec, message) => expect(() => sqlOf(spec)).toThrow(message));

test('with expect "true", {table} is needed only where the rows are staged elsewhere', () => {
  const missing = (stagesElsewhere) =>
    missingPlaceholder({ name: "it", expect: "true" }, "SELECT 1", { stagesElsewhere, hasPartition: false });
  expect([missing(false), missing(true)]).toEqual([undefined, expect.stringMatching(/stages/)]);
});

test.each([
  [{}, "", /needs a "type"/],
  [{ sql: "x", file: "y" }, "file", /not both/],
  [{ type: "notnull" }, "type", /one of not_null, unique/],
  [{ type: "unique", columns: [] }, "columns", /at least one/],
  [{ type: "row_count" }, "", /"min", "max" or both/],
  [{ type: "range", column: "a", min: 2, max: 1 }, "min", /above/],
  [{ type: "range", column: "a", min: "2026-02-01", max: "2026-01-01" }, "min", /above/],
  [{ type: "pattern", column: "a", regex: "[a-" }, "regex", /Invalid regular expression/],
  [{ type: "freshness", column: "a", max_age: "6 fortnights" }, "max_age", /duration/],
  ...[-1, 0.5, "5", "101%", "-1%", "x%"].map((tolerance) => [{ sql: "x", tolerance }, "tolerance", /A tolerance is/]),
  [{ sql: "x", where: "y" }, "", /where/],
])("%j is invalid at the key %j", (spec, key, message) => {
  const [issue] = checkSchema.safeParse({ name: "it", ...spec }).error.issues;
  expect([issue.path.join(), issue.message]).toEqual([key, expect.stringMatching(message)]);
});
