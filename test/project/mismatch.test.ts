import { expect, test } from "vitest";
import { POSTGRES, built, marks, pipeline } from "./support";

const CREATE = "CREATE TABLE IF NOT EXISTS t (n int)";
const FILL = "INSERT INTO u SELECT 1";
const DAILY = { write: "replace_partition", partition: "n = 1" };

function errorsOf(sql, keys = {}, files = {}, others = []) {
  const project = pipeline([{ table: "t", file: "t.sql", ...keys }, ...others], { "t.sql": sql, ...files }, POSTGRES);
  return marks(
    project,
    project.problems().filter(({ severity }) => severity === "error"),
  );
}

test.each([
  [`${CREATE}; ${FILL}`],
  [`${CREATE}; ${FILL}`, DAILY],
  [`${CREATE}; ${FILL}`, { write: "append" }],
  [`${CREATE}; CREATE INDEX i ON t (n); ALTER TABLE t ADD m int; ${FILL}`],
  [`DELETE FROM t WHERE n = 1; ${FILL}`],
  [`TRUNCATE t; COPY u FROM '/rows.csv'`],
  [`DROP TABLE t; ${CREATE}; INSERT INTO u SELECT * FROM t`],
  [`CREATE TABLE IF NOT EXISTS t AS SELECT * FROM raw WHERE 1 = 0; ${FILL}`],
  [`CREATE TABLE IF NOT EXISTS t AS SELECT * FROM raw LIMIT 0; ${FILL}`],
  [`CREATE TABLE IF NOT EXISTS t AS SELECT * FROM raw WITH NO DATA; ${FILL}`],
  [`CREATE TABLE t (LIKE raw); MERGE INTO u USING raw r ON true WHEN NOT MATCHED THEN INSERT VALUES (1)`],
  [`${CREATE} PARTITION BY LIST (n); CREATE TABLE p PARTITION OF t DEFAULT; ${FILL}`],
  [`${CREATE}; ${FILL}`, {}, {}, [built("u")]],
  [`${CREATE}; ${FILL}`, {}, { "u.sql": "CREATE VIEW u AS SELECT * FROM raw" }],
])("%s fills another table in place of its own", (...given) => {
  expect(errorsOf(...given)).toEqual(['sink-mismatch "t"', "sink-mismatch u"]);
});

test("the mismatch is on the INSERT, also when the other table is created first", () => {
  const sql = `${CREATE}; CREATE TABLE u (n int); INSERT INTO public.u SELECT 1`;
  expect(errorsOf(sql)).toEqual(['sink-mismatch "t"', "sink-mismatch public.u"]);
});

test.each([
  [`${CREATE}; CREATE INDEX i ON t (n); CREATE TABLE u (n int); CREATE VIEW v AS SELECT 1`],
  [`${CREATE}; CREATE MATERIALIZED VIEW m AS SELECT * FROM t; UPDATE versions SET n = 2`],
  [`${CREATE}; ${FILL}; INSERT INTO t SELECT * FROM u`],
  [`UPDATE t SET n = 1; ${FILL}`],
  ["INSERT INTO u SELECT * FROM t WHERE n < 0; DELETE FROM t WHERE n < 0"],
  ["WITH old AS (DELETE FROM t WHERE n < 0 RETURNING *) INSERT INTO u SELECT * FROM old"],
  [`${CREATE}; CREATE TABLE u PARTITION OF t DEFAULT; ${FILL}`],
  [`${CREATE}; CREATE TABLE u () INHERITS (t); ${FILL}`],
  [`${CREATE}; CREATE TABLE u AS SELECT 1; ALTER TABLE t ATTACH PARTITION u DEFAULT`],
  [`${CREATE} PARTITION BY LIST (n); ${FILL}`],
  [`CREATE TABLE t PARTITION OF u DEFAULT; ${FILL}`],
  [FILL, {}, { "u.sql": "CREATE TABLE u PARTITION OF t DEFAULT" }],
  [`${CREATE}; CREATE TABLE u AS SELECT 1; DROP TABLE t; ALTER TABLE u RENAME TO t`],
  [`${CREATE}; CREATE VIEW u AS SELECT * FROM t; ${FILL}`],
  [`${CREATE}; ${FILL}`, {}, { "u.sql": "CREATE VIEW u AS SELECT * FROM t" }],
  [`CREATE VIEW t AS SELECT * FROM u; ${FILL}`],
  [`CREATE FOREIGN TABLE t (n int) SERVER s; ${FILL}`],
  [`${CREATE}; ${FILL}; CALL move_rows()`],
  [
    `${CREATE}; ${FILL}`,
    {},
    {
      "g.sql": `CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN INSERT INTO t VALUES (1); END $$ LANGUAGE plpgsql;
        CREATE TRIGGER g AFTER INSERT ON u EXECUTE FUNCTION f()`,
    },
  ],
  ...[DAILY, { write: "replace" }, { write: "append" }].flatMap((mode) => [
    [`${CREATE}; ${FILL}; SELECT * FROM u`, mode],
    ["DELETE FROM t WHERE n < 0; SELECT 1", mode],
    ["CREATE TEMP TABLE w (n int); INSERT INTO w VALUES (1); SELECT * FROM w", mode],
  ]),
])("%s is no mismatch", (...given) => {
  expect(errorsOf(...given)).toEqual([]);
});

test("the mismatch goes and comes with the view that another file defines", () => {
  const project = pipeline([{ table: "t", sql: `${CREATE}; ${FILL}` }], { "u.sql": "" }, POSTGRES);
  const mismatches = () => project.problems().filter(({ code }) => code === "sink-mismatch").length;
  project.update("u.sql", "CREATE VIEW u AS SELECT * FROM t");
  expect(mismatches()).toBe(0);
  project.update("u.sql", "CREATE VIEW u AS SELECT 1");
  expect(mismatches()).toBe(2);
});
