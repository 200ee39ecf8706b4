import { expect, test } from "vitest";
import { planRun } from "../../src/project/plan/run-plan";
import { marks, pipeline } from "./support";

const check = (keys) => ({ dq_checks: [{ name: "c", ...keys }] });

const PLACES = {
  partition: (text) => ({ partition: text }),
  command: (text) => ({ command: ["load", text] }),
  execution_ctx: (text) => ({ execution_ctx: { hour: text } }),
  "a file's path": (text) => ({ backend: { type: "csv", path: text } }),
  where: (text) => check({ type: "row_count", min: 1, where: text }),
  expression: (text) => check({ type: "expression", expression: text }),
  values: (text) => check({ type: "accepted_values", column: "n", values: [1, text] }),
};

test.each(Object.entries(PLACES))("a template in %s that no run can render is an error there", (_, entryWith) => {
  for (const text of ["{{ ds | }}", "{% if ds %}1", "{{ ds | nope }}", "{{ macros.nope(ds) }}", "{{ params.typo }}"]) {
    const project = pipeline([{ table: "t", ...entryWith(text) }]);
    expect(marks(project)).toEqual([`invalid-config "${text}"`]);
    expect(() => planRun(project, { context: { ds: "2026-03-01" } })).toThrow(project.problems()[0].message);
  }
});

test("a check's file is marked at its tag, and an include that is missing is an error", () => {
  const files = { "c.sql": "SELECT * FROM {table} WHERE n > {{ params.typo }}" };
  expect(marks(pipeline([{ table: "t", ...check({ file: "c.sql" }) }], files))).toEqual([
    "invalid-config {{ params.typo }}",
  ]);
  const including = [{ table: "t", partition: "{% include 'day.txt' %}" }];
  expect(pipeline(including).problems()).toMatchObject([{ message: expect.stringContaining("day.txt") }]);
  expect(pipeline(including, { "day.txt": "day = '{{ ds }}'" }).problems()).toEqual([]);
});

test.each([
  "{{ ds }} {{ hour | int + 1 }} ${region} {{ macros.ds_add(ds, -1) }} {{ logical_date.strftime('%Y') }}",
  "{{ params.absent | default(1) }} {{ hour | default(params.absent) }} {{ params.get('absent', 1) }}",
  "{% if params.absent is defined %}{{ params.absent }}{% endif %}",
  "{% if hour is defined %}{{ hour }}{% else %}{{ params.absent }} {{ 1 / 0 }}{% endif %}",
  "{% if hour | default(0) %}{{ hour }}{% else %}{{ params.absent }}{% endif %}",
  "{{ hour or params.absent }} {{ hour if hour else params.absent }}",
  "{{ macros.ds_add(params.from_env, 1) }}",
  "{{ macros.ds_add(params.from_run, 1) }}",
  "{% for day in days.split(',') %}{{ macros.ds_add(day, 1) }}{% endfor %}",
])("what a run may supply is no error: %s", (partition) => {
  const entry = { table: "t", partition, params: { from_env: "${env:DAY}", from_run: "{{ ds }}" } };
  expect(pipeline([entry]).problems()).toEqual([]);
  const context = { ds: "2026-03-01", hour: "7", region: "eu", days: "2026-03-01" };
  expect(
    planRun(pipeline([entry], {}, {}, { env: { DAY: "2026-03-01" } }), { context, pairsFrom: "program" }).stages,
  ).toHaveLength(1);
});

test("a shared template is judged with each table's and each check's params", () => {
  const defaults = check({ type: "expression", expression: "n > {{ params.least }}" });
  const own = check({ ...defaults.dq_checks[0], params: { least: 1 } });
  const project = pipeline(
    [{ table: "a", params: { least: 1 } }, { table: "b" }, { table: "c", ...own }],
    {},
    { defaults },
  );
  expect(project.problems()).toMatchObject([{ code: "invalid-config", table: "b" }]);
});

test("an untrusted workspace gets only syntax errors, and a table with no templates none", () => {
  const tables = [{ table: "t", command: ["{{ params.typo }}", "{% include 'x' %}", "{{ ds | }}"] }];
  expect(marks(pipeline(tables, {}, {}, { trusted: false }))).toEqual(['invalid-config "{{ ds | }}"']);
  expect(marks(pipeline([{ ...tables[0], template: false }]))).toEqual([]);
});

test("a broken command does not stop an audit", () => {
  const project = pipeline([{ table: "t", command: ["load", "{{ params.typo }}"] }]);
  expect(planRun(project, { checksOnly: true }).stages).toHaveLength(1);
});
