import { expect, test } from "vitest";
import { hasTemplate } from "../../src/templates/scan";

test.each([
  "SELECT '{{1,2},{3,4}}'::int[]",
  "SELECT '{ {1, 2}, {3, 4} }', '{{ 1, 2 }, { 3, 4 }}'",
  "SELECT '{{1,2}}', '{{1}}', '{{-1.5}}', '{{NULL}}', '{{}}', '{{{1}},{{2}}}'",
  "SELECT '{{a,b},{c,d}}', '{{a},{b}}', '{{a b,c d}}'",
  `SELECT '{{"a","b"},{"c","d"}}', '{{"a"}}', '{{"a}}b"},{"c"}}'`,
  `SELECT '{"a":{"b":{"c":1}}}'::json, '{{"a":1}}'`,
  "SELECT replace(replace(body, '{{', ''), '}}', '')",
  "SELECT 1 WHERE a LIKE '{%' OR a LIKE '{%}' OR a LIKE '%{{%' OR a LIKE '{%name%}' OR a LIKE '{%from%'",
  "SELECT a ~ '^\\d{3}$', a ~ '[{#]', a ~ '\\${2}'",
  "SELECT $${a}$$::text[], $q${b}$q$, $${{1,2},{3,4}}$$",
  "SELECT '${', '${}', '${env:HOME}', '${system:user.name}' FROM {table} WHERE {partition}",
])("%s is no template", (sql) => expect(hasTemplate(sql)).toBe(false));

test.each([
  "'{{ ds }}'",
  "'{{ds}}'",
  "{{- x -}}",
  "{{ 1 }}",
  "'{{'a' if x else 'b'}}'",
  "'{{ ds }'",
  "{%if x%}",
  "{% snapshot x %}",
  "{# note #}",
  "${name}",
  "${hiveconf:a.b}",
  "$$${name}$$",
  "'{{1,2},{3,4}}' {{ x }}",
])("%s is a template", (sql) => expect(hasTemplate(sql)).toBe(true));
