import { expect, test } from "vitest";
import { fingerprintsOf } from "../../src/project/fingerprints/fingerprints";
import { loadProject } from "../../src/workspace/load";
import { scratch } from "../support/scratch";

const SQL = `{% from 'macros.sql' import net %}
SELECT {{ net('v') }} AS v, 'a  b' AS s, '{{ params.salt }}' AS salt
FROM src WHERE day = '{{ ds }}' {% if ds > '2026' %}AND v > {{ params.limits.low }}{% endif %}`;
const MACROS = "{% macro net(x) %}{{ x }} * 0.8{% endmacro %}";
const CHECKS = [
  { name: "a", type: "range", column: "v", min: 0, where: "v <> 1" },
  { name: "b", sql: "SELECT * FROM {table} WHERE v > {{ params.limits.high }}" },
];
const PARAMS = { salt: "${env:SALT}", limits: { low: 1, high: 9 }, unused: 1 };

function fingerprints({ sql = SQL, macros = MACROS, params = PARAMS, env = { SALT: "one" }, ...entry } = {}) {
  const table = {
    table: "t",
    file: "t.sql",
    write: "replace_partition",
    partition: "day = '{{ ds }}'",
    dq_checks: CHECKS,
    ...entry,
  };
  const root = scratch({ "t.sql": sql, "macros.sql": macros, ".tollkeeper.json": { params, tables: [table] } });
  const project = loadProject(root, { env, trusted: true });
  return fingerprintsOf(project, project.table("t"));
}

function changed(edit) {
  const [before, after] = [fingerprints(), fingerprints(edit)];
  return ["sql", "checks"].filter((part) => before[part] !== after[part]).join(" and ") || "nothing";
}

test.each([
  [
    "comments",
    { sql: `-- for {{ ds }} {{ params.unused }}\n${SQL.replace("FROM", "/* x */ {# y #} FROM")};\n` },
    "nothing",
  ],
  [
    "white space",
    { sql: SQL.replaceAll("\n", "\r\n\t").replace("{{ ds }}", "{{ds}}").replace("day = ", "day=") },
    "nothing",
  ],
  ["a secret's value", { env: { SALT: "two" } }, "nothing"],
  ["a parameter that is not used", { params: { ...PARAMS, unused: 2 } }, "nothing"],
  ["a macro that is not used", { macros: `${MACROS}\n{% macro other() %}1{% endmacro %}` }, "nothing"],
  ["the backend and the timeouts", { backend: "transaction", timeout: 9 }, "nothing"],
  [
    "the order of checks and of their keys",
    { dq_checks: [CHECKS[1], { where: "v<>1 -- why", min: 0, column: "v", type: "range", name: "a" }] },
    "nothing",
  ],
  ["white space in a string", { sql: SQL.replace("a  b", "a b") }, "sql"],
  ["a branch that only some days take", { sql: SQL.replace("AND v >", "AND v >=") }, "sql"],
  ["a macro that is used", { macros: MACROS.replace("0.8", "0.9") }, "sql"],
  ["a parameter of the SQL", { params: { ...PARAMS, limits: { low: 2, high: 9 } } }, "sql"],
  ["the write mode", { write: "replace" }, "sql"],
  ["a parameter of a check", { params: { ...PARAMS, limits: { low: 1, high: 8 } } }, "checks"],
  ["a check's bound", { dq_checks: [{ ...CHECKS[0], min: 1 }, CHECKS[1]] }, "checks"],
  ["the number of checks", { dq_checks: [CHECKS[0]] }, "checks"],
  ["the partition", { partition: "date(ts) = '{{ ds }}'" }, "sql and checks"],
])("a change of %s changes only the fingerprints that it concerns", (_, edit, expected) => {
  expect(changed(edit)).toBe(expected);
});

test("fingerprints are the same in every release, since stores keep them", () => {
  expect(fingerprints()).toMatchInlineSnapshot(`
    {
      "checks": "7ad92b82cb7af04a3a7527d4",
      "sql": "11db2d9999cb25ea59c3c6e2",
    }
  `);
});
