import { execFileSync } from "node:child_process";
import path from "node:path";
import { expect, test } from "vitest";
import { TemplateError } from "../../src/templates/error";
import { fromPyPi } from "../support/servers/python";
import { generatedTemplates, PARAMS } from "../templates/grammar";
import { KNOWN_RESULTS, KNOWN_TIME } from "../templates/known-results";
import { renderAt } from "../templates/support";

const PACKAGES = ["jinja2==3.1.6", "pendulum==3.3.0", "python-dateutil==4.0.0"];
const SEED = process.env.TEMPLATE_SEED ?? "1";
const COUNT = Number(process.env.TEMPLATE_COUNT ?? 20_000);

/** Errors here, though Jinja gives something. */
const REFUSALS =
  /Add \|list|Join with ~|not a finite number|over the limit|exactly this difference|cannot equal a time|no standard time|% is not a field|"the \w+ item" is not defined/;
/** An error in Jinja, though it gives something here. */
const TOLERATED = /dictionary changed size during iteration/;

function inPython(cases) {
  const python = path.join(fromPyPi("jinja", PACKAGES), "python");
  const input = JSON.stringify({ params: PARAMS, cases });
  const options = { input, env: { TZ: "UTC", PYTHONUTF8: "1", PYTHONWARNINGS: "ignore" }, maxBuffer: 2 ** 30 };
  return JSON.parse(execFileSync(python, [path.join(import.meta.dirname, "jinja.py")], options).toString());
}

function inTollkeeper({ source, time }) {
  try {
    return { text: renderAt(source, time) };
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.message };
    throw new Error(`${source} at ${time}`, { cause: error });
  }
}

test("generated templates give what Jinja2, Pendulum and dateutil give, or one of a few errors", () => {
  const cases = generatedTemplates(SEED, COUNT);
  const outcomes = inPython(cases).map((theirs, at) => ({ ...cases[at], theirs, ours: inTollkeeper(cases[at]) }));
  const differing = outcomes.filter(({ ours, theirs }) => ours.text !== theirs.text);
  const wrong = differing.filter(({ ours, theirs }) => !REFUSALS.test(ours.error) && !TOLERATED.test(theirs.error));
  expect(wrong.sort((one, other) => one.source.length - other.source.length).slice(0, 10)).toEqual([]);
  expect(outcomes.filter(({ ours }) => "text" in ours).length).toBeGreaterThan(COUNT * 0.9);
});

test("the results that npm test expects are theirs", () => {
  const results = inPython(KNOWN_RESULTS.map(([source]) => ({ source, time: KNOWN_TIME })));
  expect(results).toEqual(KNOWN_RESULTS.map(([, text]) => ({ text })));
});
