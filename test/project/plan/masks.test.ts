import fc from "fast-check";
import { expect, test } from "vitest";
import { describeWrite } from "../../../src/gate/dry-run";
import { planRun } from "../../../src/project/plan/run-plan";
import { loadProject } from "../../../src/workspace/load";
import { scratch } from "../../support/scratch";

const env = {
  DAYS: "7",
  SCHEMA: "mart",
  SALT: 'It\'s-a "salt"\\/é',
  KEY: "line one\nline two\n",
  IDS: "ab,cd",
  SETUP: "SELECT 'first secret'; SELECT 'second secret'",
};
const params = {
  ...Object.fromEntries(Object.keys(env).map((name) => [name.toLowerCase(), `\${env:${name}}`])),
  seven: "7",
  url: "https://x/${env:DAYS}/{{ params.seven }}0",
  group: { open: "plain", shut: "${env:SALT}" },
};

function projectOf(entry, more = {}) {
  const config = {
    connections: { db: { type: "sqlite", path: "data.db" } },
    params,
    tables: [{ table: "t", ...entry }],
  };
  return loadProject(scratch({ ".tollkeeper.json": config }), { env: { ...env, ...more }, trusted: true });
}

function shown(entry, more = {}) {
  const plan = planRun(projectOf(entry, more), {
    context: { n: "7" },
    pairsFrom: "program",
  }).stages[0][0];
  const { write, checks, masks, sqlName } = plan;
  return [
    ...(write ? [masks.sql(describeWrite(write.operation, plan), write.taskId)] : []),
    ...checks.map(({ check, taskId }) => masks.sql(check.sql(sqlName), taskId)),
  ];
}

test.each([
  ["7, {{ params.days }}, 17, {{ params.seven }}, {{ n }}, 7", "7, ${env:DAYS}, 17, 7, 7, 7"],
  ["${days} AS d{{ params.days }}, 7 AS d7", "${env:DAYS} AS d${env:DAYS}, 7 AS d7"],
  ["{{ params.days | int * 2 }}, 14", "${env:DAYS}, 14"],
  ["'{{ params.url }}'", "'https://x/${env:DAYS}/70'"],
  ["'{{ params.salt | replace(\"'\", \"''\") }}'", "'${env:SALT}'"],
  ["'{{ params.salt | replace(\"'\", '') | upper }}'", "'${env:SALT}'"],
  ["'{{ params.salt[5:] | reverse }}'", "'${env:SALT}'"],
  ["'{{ params.key | tojson }}'", "'\"${env:KEY}\\n\"'"],
  ["'{{ params.schema[0] }}', '{{ params.group.open[0] }}'", "'${env:SCHEMA}', 'p'"],
  ["{% for c in params.days %}'{{ c }}'{% endfor %}", "'${env:DAYS}'"],
  ["{% for c in params.schema[:2] %}'{{ c }}', {% endfor %}1", "'${env:SCHEMA}', '${env:SCHEMA}', 1"],
  ["'{{ params.key }}'", "'${env:KEY}\n'"],
  ["'{{ 'a_' ~ params.schema ~ '_b' }}'", "'a_${env:SCHEMA}_b'"],
  ["{% for id in params.ids.split(',') %}'{{ id.upper() }}', {% endfor %}'AB'", "'${env:IDS}', '${env:IDS}', 'AB'"],
  [
    "{% for k, v in params.group.items() %}'{{ k }}={{ v[:4] | replace(\"'\", '') }}', {% endfor %}1",
    "'open=plai', 'shut=${env:SALT}', 1",
  ],
  ["{% macro m(d) %}{{ d }} + 7{% endmacro %}{% set x = params.days %}{{ m(x) }}", "${env:DAYS} + 7"],
  ["{% macro m(s) %}{{ 1 if s == 'mart' else 2 }}{% endmacro %}{{ m(params.schema) }}", "1"],
  ["{% if params.schema == 'mart' %}{{ n }}, 'mart'{% endif %}", "7, 'mart'"],
  ["'{{ params.schema }}' FROM {{ params.schema }}.last_{{ params.days }}", "'${env:SCHEMA}' FROM mart.last_7"],
])("SELECT %s is shown by where its values came from", (list, expected) => {
  const [sql] = shown({ sql: `INSERT INTO t SELECT ${list}`, sources: [] });
  expect(sql).toContain(`INSERT INTO t SELECT ${expected}`);
});

test("a value that is several statements is not shown in pieces", () => {
  expect(shown({ sql: "{{ params.setup }}; INSERT INTO t SELECT 1" })[0]).not.toContain("secret");
});

test("a partition and the keys of a check are shown so too, and another check's 7 stays", () => {
  const [write, range, values, other] = shown({
    sql: "SELECT 7 AS d",
    write: "replace_partition",
    partition: "d = {{ params.days }}",
    dq_checks: [
      { name: "a", type: "range", column: "n", min: 17, max: "{{ params.days }}", scope: "table" },
      { name: "b", type: "accepted_values", column: "s", values: ["{{ params.salt }}", "x"] },
      { name: "c", sql: "SELECT * FROM {table} WHERE {partition} AND n > 7" },
    ],
  });
  expect(write).toContain("d = ${env:DAYS}");
  expect(write).toContain("SELECT 7 AS d");
  expect(range).toMatch(/17.*\$\{env:DAYS\}/s);
  expect(values).toContain("'${env:SALT}', 'x'");
  expect(other).toBe("SELECT * FROM t WHERE (d = ${env:DAYS}) AND n > 7");
});

test("a command's words are shown so too", () => {
  const words = [
    "load",
    "7",
    "{{ params.days }}",
    "--salt={{ params.salt }}",
    "{{ params.key }}",
    "x://u:pw@h",
    "{table}",
  ];
  expect(JSON.parse(shown({ table: "{{ params.schema }}.t", command: words })[0])).toEqual([
    ...["load", "7", "${env:DAYS}", "--salt=${env:SALT}", "${env:KEY}\n", "x://u:***@h", "mart.t"],
  ]);
});

test("a problem and a refusal do not repeat a value", () => {
  const project = projectOf({ sql: "INSERT INTO t SELECT '{{ macros.ds_add(params.salt, 1) }}'" });
  expect(() => planRun(project, {})).toThrow("***");
  expect(JSON.stringify(project.problems())).not.toContain("salt\\");
});

test("any value is shown as its reference, and the SQL around it stays", () => {
  const piece = fc.constantFrom(..."a 1 7 t SELECT ' \" \\ % ; -- é İ {table} $& 😀".split(" "), " ", "\n");
  const value = fc
    .array(piece, { minLength: 1, maxLength: 8 })
    .map((pieces) => pieces.join("").trim())
    .filter(Boolean);
  const list = (text) => `SELECT 1, 'a', '${text}' AS a, 7, 't' FROM s`;
  const sql = `INSERT INTO t ${list(`{{ params.salt | replace("'", "''") }}`)}`;
  const entry = {
    sql,
    sources: [],
    dq_checks: [{ name: "c", sql: `SELECT * FROM {table} WHERE a = '{{ params.salt | replace("'", "''") }}'` }],
  };
  fc.assert(
    fc.property(value, (SALT) => {
      expect(shown(entry, { SALT }).map((text) => text.replace(/\n?;$/, ""))).toEqual([
        `INSERT INTO t ${list("${env:SALT}")}`,
        "SELECT * FROM t WHERE a = '${env:SALT}'",
      ]);
    }),
    { seed: 1, numRuns: 60 },
  );
});
