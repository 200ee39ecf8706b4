import { expect, test } from "vitest";
import { built, marks, pipeline, textAt } from "./support";

const filled = (min, name = "filled") => ({ name, type: "row_count", min });

test("check sets add to the tables that match, and a table's own check of the same name wins", () => {
  const check_sets = [{ tables: ["FCT_*", "dim"], dq_checks: [filled(1), filled(2, "big")] }];
  const project = pipeline(
    [{ ...built("fct_a"), dq_checks: [filled(9)] }, built("main.dim"), built("x")],
    {},
    { check_sets },
  );
  const summary = ({ checks }) => checks.map(({ spec, shared }) => `${spec.name} ${spec.min} ${shared}`);
  expect(project.tables().map(summary)).toEqual([
    ["filled 9 false", "big 2 true"],
    ["filled 1 true", "big 2 true"],
    [],
  ]);
  expect(textAt(project, project.table("fct_a").checks[1].placeOf("name"))).toBe('"big"');
});

test("a name that a table, or two of its check sets, give twice is an error", () => {
  expect(marks(pipeline([{ table: "t", dq_checks: [filled(1), filled(2)] }]))).toEqual(['duplicate-check "filled"']);
  const check_sets = [1, 2].map((min) => ({ tables: ["t"], dq_checks: [filled(min)] }));
  const project = pipeline([built("t"), built("u")], {}, { check_sets });
  expect(project.problems()).toMatchObject([{ code: "duplicate-check", table: "t" }]);
});

test("only a table that gets no check from anywhere has no-checks", () => {
  const config = { problems: {}, check_sets: [{ tables: ["a"], dq_checks: [filled(1)] }] };
  expect(marks(pipeline([built("a"), built("b")], {}, config))).toEqual(['no-checks "b"']);
});

test.each([
  [{ sql: "SELECT * FROM t" }, ['missing-placeholder "SELECT * FROM t"']],
  [{ sql: "SELECT count(*) > 0 FROM t", expect: "true" }, []],
  [{ sql: "SELECT * FROM {table} WHERE {partition}" }, [expect.stringMatching(/^missing-placeholder/)]],
  [{ sql: "SELECT * FROM ${target}", params: { target: "{table}" } }, []],
  [{ sql: "{% include 'good.sql' %}" }, []],
  [{ file: "good.sql" }, []],
  [{ file: "bad.sql" }, ['missing-placeholder "bad.sql"']],
  [{ file: "gone.sql" }, ['missing-file "gone.sql"']],
  [{ file: "latin.sql" }, ['unreadable-file "latin.sql"']],
])("the check %j gives %j", (keys, expected) => {
  const files = {
    "good.sql": "SELECT * FROM {table}",
    "bad.sql": "SELECT 1",
    "latin.sql": Buffer.from("-- café\nSELECT * FROM {table}", "latin1"),
  };
  expect(marks(pipeline([{ table: "t", dq_checks: [{ name: "c", ...keys }] }], files))).toEqual(expected);
});

test("a check after an invalid one keeps its own place", () => {
  const project = pipeline([{ table: "t", dq_checks: [{ name: "bad", type: "nope" }, filled(1)] }]);
  expect(textAt(project, project.table("t").checks[0].placeOf("name"))).toBe('"filled"');
});

test("an entry's checks and the default ones are merged by name, unless its list is empty", () => {
  const rows = (name, min) => ({ name, type: "row_count", min });
  const tables = [
    built("plain"),
    { ...built("own"), dq_checks: [rows("b", 2), rows("c", 2)] },
    { ...built("none"), dq_checks: [] },
  ];
  const project = pipeline(tables, {}, { defaults: { dq_checks: [rows("a", 1), rows("b", 1)] } });
  const described = ({ checks }) =>
    checks.map(({ spec, shared }) => `${spec.name}${spec.min}${shared ? " shared" : ""}`);
  expect(project.tables().map(described)).toEqual([["a1 shared", "b1 shared"], ["b2", "c2", "a1 shared"], []]);
});

test("a check set that matches no entry is reported", () => {
  const dq_checks = [{ name: "rows", type: "row_count", min: 1 }];
  const check_sets = [
    { tables: ["fct_*", "later_*"], dq_checks },
    { tables: ["fact_*"], dq_checks },
  ];
  expect(marks(pipeline([built("fct_a")], {}, { check_sets }))).toEqual([
    expect.stringMatching(/^unused-check-set \[\s*"fact_/),
  ]);
});
