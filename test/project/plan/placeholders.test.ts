import { expect, test } from "vitest";
import { planRun } from "../../../src/project/plan/run-plan";
import { loadProject } from "../../../src/workspace/load";
import { scratch } from "../../support/scratch";

function planned(entry, context, files = {}) {
  const config = { connections: { db: { type: "sqlite", path: "data.db" } }, tables: [{ table: "t", ...entry }] };
  const root = scratch({ ".tollkeeper.json": config, ...files });
  return planRun(loadProject(root, { env: { NOTE: "{table}" }, trusted: true }), { context }).stages[0][0];
}

test("a command's {table} is the target only where the config has it, and not inside a value", () => {
  const command = ["load", "{table}", "{{ a }}:{table}", "{{ b }}{{ c }}", "${d}", "{{ '{table}' | tojson }}"];
  const plan = planned({ command, params: { d: "${env:NOTE}" } }, { a: "{table}", b: "{ta", c: "ble}" });
  expect(plan.write.operation.argv("x")).toEqual(["load", "x", "{table}:x", "{table}", "{table}", '"x"']);
});

test("a check's placeholders count in its text, its macros and its includes, and not inside a value", () => {
  const sql = "{% from 'm.j2' import rows %}{{ rows('{table}') }} AND note = '{{ a }}' AND {% include 'p.j2' %}";
  const files = {
    "m.j2": "{% macro rows(t) %}SELECT * FROM {{ t }} WHERE {partition}{% endmacro %}",
    "p.j2": "{partition}",
  };
  const entry = { partition: "p = '{{ a }}'", dq_checks: [{ name: "c", sql }] };
  const [{ check }] = planned(entry, { a: "{table}{partition}" }, files).checks;
  const partition = "(p = '{table}{partition}')";
  expect(check.sql("x")).toBe(`SELECT * FROM x WHERE ${partition} AND note = '{table}{partition}' AND ${partition}`);
});
