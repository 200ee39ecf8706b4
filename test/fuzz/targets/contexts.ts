import assert from "node:assert/strict";
import { contextKey, describeContext, overlaps } from "../../../src/model/context";
import { durationSeconds } from "../../../src/model/duration";
import { expandRanges, MAX_RANGE_VALUES } from "../../../src/model/range";
import { Refusal } from "../../../src/model/refusal";

export const seeds = () => [
  "ds=2026-02-27..2026-03-02\nhour=00..23",
  "n=8..11\nregion=Zürich \u{1f600}\nage=1.5h",
  '__proto__=a"b\\\n10=..3\n9=',
];

/** Each line is a `--ctx` pair. */
export function examine(input: string) {
  const pairs = Object.fromEntries(input.split("\n").map((line) => (line.match(/^([^=]*)=?(.*)$/s) ?? []).slice(1)));
  for (const value of Object.values<string>(pairs)) assert((durationSeconds(value) ?? 0) >= 0);

  const contexts = unlessRefused(pairs);
  if (!contexts) return;
  assert(contexts.length > 0 && contexts.length <= MAX_RANGE_VALUES);
  const [first, last] = [contexts[0], contexts.at(-1)];
  for (const context of [first, last]) {
    const key = contextKey(context);
    assert.match(key, /^[ -~]*$/);
    assert.deepEqual(JSON.parse(key), context);
    assert.deepEqual(Object.keys(context).sort(), Object.keys(pairs).sort());
    assert.equal(contextKey(Object.fromEntries(Object.entries(context).reverse())), key);
    describeContext(context);
  }
  assert.equal(overlaps(first, last), contexts.length === 1);
}

function unlessRefused(pairs: Record<string, string>) {
  try {
    return expandRanges(pairs);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}
