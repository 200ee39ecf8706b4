import { expect, test } from "vitest";
import { planRun } from "../../src/project/plan/run-plan";
import { built, pipeline } from "./support";

const plan =
  (project, context, more = {}) =>
  () =>
    planRun(project, { context, tables: ["t"], ...more });
const plain = () => pipeline([{ ...built("t"), execution_ctx: { ds: "{{ ds | default('2026-03-02') }}" } }]);

test.each([
  ...["", " ", undefined].map((ds) => [{ ds }, "ds is empty"]),
  ...["2026-02-30", "2026-2-29", "2026-13-01", "2026-00-10", "20260230", "2026/02/30", "2026-03-", "2026--04"].map(
    (ds) => [{ ds }, "no such date"],
  ),
  [{ ds: "20260130..20260201" }, "20260132"],
  [{ ts: "2026-03-04T25:00:00" }, "no such date"],
  [{ date: "2026-03-04" }, 'uses the key "date". Did you mean ds=2026-03-04?'],
  [{ ds: "2026-03-04", DS: "1" }, '"DS"'],
])("the pairs %j are refused: %s", (pairs, cause) => {
  expect(plan(plain(), pairs)).toThrow(
    expect.objectContaining({ reason: "usage", message: expect.stringContaining(cause) }),
  );
});

test.each(["2026-3-4", "2024-02-29", "20260304", "2026-03", "2026-03-04T10:00:00-05:00", "2026-W10", "7"])(
  "ds may be %s",
  (ds) => {
    expect(plan(plain(), { ds })).not.toThrow();
  },
);

test("a day that a context's template makes must exist too", () => {
  const project = pipeline([{ ...built("t"), execution_ctx: { ds: "{{ month }}-30" } }]);
  expect(plan(project, { month: "2026-02" })).toThrow("2026-02-30");
});

test.each([
  [{ sql: "CREATE TABLE u AS SELECT '{{ region | upper }}'" }],
  [{ sql: "CREATE TABLE u AS SELECT '${region}'" }],
  [{ sql: `CREATE TABLE u AS SELECT 1 {% if "a" == region %}, 2{% endif %}` }],
  [{ sql: "CREATE TABLE u AS {% include 'part.j2' %}" }, { "part.j2": "SELECT '{{ region }}'" }],
  [{ partition: "r = '{{ region }}'" }],
  [{ command: ["load", "{{ region }}"] }],
  [{ params: { r: "{{ region }}" } }],
  [{ execution_ctx: { area: "{{ region }}" } }],
  [{ execution_ctx: { region: "eu" } }],
  [{ sources: [{ table: "t", execution_ctx: { area: "{{ region }}" } }] }],
  [{ dq_checks: [{ name: "c", file: "c.sql" }] }, { "c.sql": "SELECT * FROM {table} WHERE r = '{{ region }}'" }],
  [{ command: ["load", "{table}"], backend: { type: "csv", path: "{{ region }}.csv" } }],
])("%j, in any table, is a use of the key", (keys, files = {}) => {
  expect(plan(pipeline([built("t"), { table: "u", ...keys }], files), { region: "eu" })).not.toThrow();
});

test("a column, a member, a filter, a string and a comment are no use of a key", () => {
  const sql = "CREATE TABLE u AS SELECT date, '{{ params.date | date }}{{ f('date', date=1) }}' {# date #}";
  expect(plan(pipeline([built("t"), { table: "u", sql }]), { date: "2026-03-04" })).toThrow('"date"');
});

test("a key is used through the dates that follow from it", () => {
  const pairs = { logical_date: "2026-03-04T00:00:00Z" };
  expect(plan(pipeline([{ table: "t", sql: "CREATE TABLE t AS SELECT {{ ds_nodash }}" }]), pairs)).not.toThrow();
  expect(plan(pipeline([built("t")]), pairs)).toThrow('"logical_date"');
});

test("a scheduler may add its run's hour to ds, but not give another key in its place", () => {
  const from = { pairsFrom: "scheduler" };
  expect(plan(plain(), { ds: "2026-03-04", hour: "03" }, from)).not.toThrow();
  expect(plan(plain(), { date: "2026-03-04" }, from)).toThrow('"date"');
});
