import { expect, test } from "vitest";
import { analyseTemplate } from "../../src/lineage/templated";
import { dialectNamed } from "../../src/sql/dialect";
import { displayName } from "../../src/sql/names";
import { templateVariables } from "../../src/templates/variables";

const files = { "orders.sql": "SELECT * FROM raw.orders", "broken.sql": "{% if %}" };

function analyse(source, options = {}) {
  const lineage = analyseTemplate(source, {
    dialect: dialectNamed("postgres"),
    variables: templateVariables({ params: { schema: "shop", regions: ["eu", "us"] } }),
    file: "job.sql",
    readFile: (path) => files[path],
    evaluate: true,
    ...options,
  });
  const at = ({ span }) => source.slice(span.start, span.end);
  const tables = (uses) => Object.fromEntries(uses.map((use) => [displayName(use.name), at(use)]));
  return {
    ...lineage,
    reads: tables(lineage.sources),
    writes: tables(lineage.sinks),
    reported: lineage.problems.map((problem) => [problem.code, at(problem), problem.message]),
  };
}

test("known variables name tables, at their place in the source", () => {
  const { reads, writes, reported } = analyse(
    "{# daily #}INSERT INTO {{ params.schema }}.sales {% for r in params.regions %}SELECT * FROM raw_{{ r }} UNION {% endfor %}{% include 'orders.sql' %}",
  );
  expect(writes).toEqual({ "shop.sales": "{{ params.schema }}.sales" });
  expect(reads).toEqual({ raw_eu: "raw_{{ r }}", raw_us: "raw_{{ r }}", "raw.orders": "{% include 'orders.sql' %}" });
  expect(reported).toEqual([]);
});

test("an unknown value costs nothing", () => {
  const lineage = analyse("INSERT INTO t SELECT {{ cols }} FROM s WHERE ds = '{{ ds }}' AND n IN ${ids} LIMIT {{ n }}");
  expect(lineage).toMatchObject({ reads: { s: "s" }, writes: { t: "t" }, reported: [], allSinksKnown: true });
});

test("an unknown table name is reported once, with its variable, and the other tables stay", () => {
  const { reads, reported } = analyse(
    "{% for r in params.regions %}INSERT INTO t SELECT * FROM a JOIN raw.{{ params.source }} USING (id);{% endfor %}",
  );
  expect(reads).toEqual({ a: "a" });
  expect(reported).toEqual([
    ["template-unresolved", "raw.{{ params.source }}", expect.stringContaining("params.source is")],
  ]);
});

test("both branches of an unknown condition count, even inside one name", () => {
  const { reads, writes, reported, sinks, onlyAppends } = analyse(
    "{% if full %}TRUNCATE a;{% endif %} INSERT INTO {% if x %}a{% else %}b{% endif %} SELECT * FROM s_{{ 'c' if y else 'd' }}",
  );
  expect([Object.keys(reads), Object.keys(writes), reported]).toEqual([["s_c", "s_d"], ["a", "b"], []]);
  expect([sinks.map(({ effect }) => effect), onlyAppends]).toEqual([["replaces", "appends"], false]);
});

test("a dbt model has holes, and no error", () => {
  const { reads, reported } = analyse(
    "{{ config(materialized='table') }}\nSELECT * FROM {{ ref('a') }} JOIN raw.b USING (id)\n" +
      "{% if is_incremental() %}WHERE day > (SELECT max(day) FROM {{ this }}){% endif %}",
  );
  expect(reads).toEqual({ "raw.b": "raw.b" });
  expect(reported.map(([code, at]) => `${code} ${at}`)).toEqual([
    "template-unresolved {{ ref('a') }}",
    "template-unresolved {{ this }}",
  ]);
});

test("a call that spans lines is named without its arguments", () => {
  const { problems } = analyse("SELECT * FROM {{ newest(\n  'a',\n  'b'\n) }}");
  expect(problems.map(({ message }) => message)).toEqual([
    "The template hides a table that is read: newest(…) is not known.",
  ]);
});

test.each([
  ["WHERE d = '{{ ds", "parse-failed", "{{ ds", /not closed/],
  ["{% include 'broken.sql' %}", "parse-failed", "{% include 'broken.sql' %}", /in broken.sql/],
  ["{% include 'no.sql' %}", "lineage-incomplete", "{% include 'no.sql' %}", /no.sql/],
  ["{% for a in range(10 ** 9) %}{% endfor %}", "lineage-incomplete", "{% for a in range(10 ** 9) %}", /limit of/],
])("after %s there is one problem, and the sinks are no longer sure", (rest, code, at, message) => {
  expect(analyse(`INSERT INTO t SELECT * FROM s ${rest}`)).toMatchObject({
    reads: { s: "s" },
    reported: [[code, at, expect.stringMatching(message)]],
    allSinksKnown: false,
  });
});

test("with templates off, braces are SQL", () => {
  expect(analyse("INSERT INTO t SELECT '{{ a' FROM s", { template: false }).reported).toEqual([]);
});
