import { expect, test } from "vitest";
import { faultInPairs, parsePairs } from "../../../src/vscode/running/context-text";

test.each([
  ["", {}],
  ["ds=2026-01-01", { ds: "2026-01-01" }],
  ["ds=2026-01-01, hour=03", { ds: "2026-01-01", hour: "03" }],
  [" ds = 2026-01-01 hour=03 ", { ds: "2026-01-01", hour: "03" }],
  ["city=New York, NY,tags=a,b", { city: "New York, NY", tags: "a,b" }],
])("the pairs %j are read as people type them", (text, pairs) => {
  expect(parsePairs(text)).toEqual(pairs);
});

test.each([
  ["2026-01-01", "context", "name=value"],
  ["ds=", "context", "name=value"],
  ["hour=0..3", "context", "Backfill runs a range"],
  ["hour=3", "backfill", "Give a range"],
  ["ds=2026-02-30..2026-03-01", "backfill", "2026-02-30 is not a date"],
])("%j is refused as a %s", (text, purpose, fault) => {
  expect(faultInPairs(text, purpose)).toContain(fault);
});
