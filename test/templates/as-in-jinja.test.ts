import { expect, test } from "vitest";
import { TemplateError } from "../../src/templates/error";
import { renderTemplate } from "../../src/templates/render";
import { templateVariables } from "../../src/templates/variables";
import { generatedTemplates } from "./grammar";
import { KNOWN_RESULTS, KNOWN_TIME } from "./known-results";
import { renderAt } from "./support";

test.each(KNOWN_RESULTS)("%s gives what it does under Airflow", (source, text) => {
  expect(renderAt(source, KNOWN_TIME)).toBe(text);
});

test.each([
  ["{% if params.ids|select('gt', 99) %}{% endif %}", /true in Jinja even when empty. Add \|list/],
  ["{% set a = params.ids|map('string') %}{{ a|join }}{{ a|join }}", /only once/],
  ["{{ params.by.keys() }}", /Add \|list/],
  ["{{ range(2) == [0, 1] }}", /Add \|list/],
  [`{{ "'" + params.ids|tojson }}`, /Join with ~/],
  [`{{ (params.names|tojson).replace('"', "'") }}`, /escapes for HTML/],
  [`{{ '%s'|safe|format(params.quote) }}`, /escapes for HTML/],
  ["{{ [logical_date] }}", /Python code/],
  ["{{ data_interval_end - logical_date }}", /Python code/],
  ["{{ logical_date - (logical_date.add(months=1) - logical_date) }}", /total_seconds/],
  ["{{ logical_date > macros.datetime(2026, 1, 1) }}", /a time with a zone and a time with no zone/],
  ["{{ logical_date.date().subtract(hours=1) }}", /no argument "hours"/],
  ["{{ logical_date.start_of('quarter') }}", /first_of/],
  ["{{ logical_date.tzinfo|default('x') }}", /no "tzinfo"/],
  ["{{ logical_date.in_timezone('Europe/Berlin').strftime('%Z') }}", /abbreviation/],
  ["{{ logical_date.in_timezone('Mars/Olympus') }}", /no time zone/],
  ["{{ params.rows|map(attribute='x')|join }}", /"x" is not defined/],
  ["{{ '%s' % (1, 2) }}", /fewer fields/],
  ["{{ [1, 'a']|max }}", /text and a number/],
  ["{{ 10 ** 10000 }}", /limit of 1,000 digits/],
])("%s is an error, where Jinja fails or gives something of no use", (source, message) => {
  expect(() => renderAt(source, KNOWN_TIME)).toThrow(message);
});

test("a generated template gives text or an error with a place, and nothing else", () => {
  const others = generatedTemplates("quick", 1000).flatMap(({ source, time }) => {
    try {
      return renderAt(source, time).match(/\[object |undefined|NaN/) ? source : [];
    } catch (error) {
      return error instanceof TemplateError ? [] : source;
    }
  });
  expect(others).toEqual([]);
});

test.each([
  "{% set ns = namespace(a=params.key) %}{{ ns.a }}",
  "{% set ns = namespace() %}{% set ns.a = params.key|reverse %}{{ ns.a }}",
  "{% for a in [params.key, ''] %}{{ loop.previtem|default }}{% endfor %}",
  "{% set j = joiner(params.key) %}{{ j() }}{{ j() }}",
  "{% set c = cycler(params.key) %}{{ c.next() }}",
  "{{ params.key.rsplit('-')[0] }}",
  "{{ -(params.number|int) }}",
  "{{ (logical_date + macros.dateutil.relativedelta.relativedelta(days=params.number|int))|ds }}",
])("what %s prints is known to come from the environment", (source) => {
  const variables = templateVariables({
    context: { ds: "2026-03-01" },
    params: { key: "${env:KEY}", number: "${env:N}" },
    resolve: (reference) => (reference === "${env:KEY}" ? "hunter2-sesame" : "48213"),
  });
  const { text, fromEnv } = renderTemplate(source, { variables });
  expect(fromEnv.map(({ start, end }) => text.slice(start, end))).toContain(text.replace(/^-/, ""));
});
