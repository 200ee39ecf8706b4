import { expect, test } from "vitest";
import { contextKey, overlaps } from "../../src/model/context";
import { durationSeconds } from "../../src/model/duration";
import { expandRange, expandRanges } from "../../src/model/range";

test.each([
  [{}, "{}"],
  [{ region: "Zürich", ds: "2026-01-01" }, String.raw`{"ds": "2026-01-01", "region": "Z\u00fcrich"}`],
  [{ a: '"\\\n\u007f😀' }, String.raw`{"a": "\"\\\n\u007f\ud83d\ude00"}`],
  [{ "😀": "", "\uffff": "", 10: "", 9: "" }, String.raw`{"10": "", "9": "", "\uffff": "", "\ud83d\ude00": ""}`],
  [{ hour: 3, late: true, note: null }, '{"hour": 3, "late": true, "note": null}'],
])("the context %j is stored as Python writes it", (context, key) => {
  expect(contextKey(context)).toBe(key);
});

test("contexts overlap unless a shared key tells them apart", () => {
  expect(overlaps({ ds: "1", hour: "2" }, { ds: "1" })).toBe(true);
  expect(overlaps({}, { ds: "1" })).toBe(true);
  expect(overlaps({ region: "eu" }, { ds: "1" })).toBe(true);
  expect(overlaps({ ds: "2" }, { ds: "1", hour: "2" })).toBe(false);
});

test.each([
  ["8..11", ["8", "9", "10", "11"]],
  ["08..10", ["08", "09", "10"]],
  ["2028-02-28..2028-03-01", ["2028-02-28", "2028-02-29", "2028-03-01"]],
  ["../data", ["../data"]],
])("%s gives %j", (range, values) => {
  expect(expandRange(range)).toEqual(values);
});

test.each([
  ["5..1", "ends before it starts"],
  ["0..99999999999999999999", "more than 10000 values"],
  ["2026-02-01..2026-02-30", "2026-02-30 is not a date"],
  ["1..2026-02-03", "two whole numbers or two dates"],
  ["2026-02-01..", "two whole numbers or two dates"],
])("the range %s is refused", (range, cause) => {
  expect(() => expandRange(range)).toThrow(cause);
});

test("several ranges combine with the first key changing slowest, up to a limit", () => {
  expect(expandRanges({ a: "1..2", b: "3..4" }).map(({ a, b }) => `${a}${b}`)).toEqual(["13", "14", "23", "24"]);
  expect(() => expandRanges({ a: "1..200", b: "1..200" })).toThrow("more than 10000 contexts");
});

test("a duration needs a unit", () => {
  expect(["90s", "1.5h", "2D", "24", "h", "-1h"].map(durationSeconds)).toEqual([90, 5400, 172_800, ...Array(3)]);
});

test("keys that hold half of a surrogate pair are ordered as Python orders them", () => {
  const keys = ["\ude00", "\u{1f600}", "ab", "\ufffd", "\ud800", "a"];
  const expected = '{"a": "", "ab": "", "\\ud800": "", "\\ude00": "", "\\ufffd": "", "\\ud83d\\ude00": ""}';
  for (const order of [keys, keys.toReversed()])
    expect(contextKey(Object.fromEntries(order.map((key) => [key, ""])))).toBe(expected);
});

test.each([
  ["2026-03-04", "2026-3-4", true],
  ["2026-03-04", "20260304", true],
  ["2026-03-04", "2026/03/04 00:00", true],
  ["2026-03-04T05:00:00+00:00", "2026-03-04 05:00Z", true],
  ["2026-03", "2026-3", true],
  ["7", "07", true],
  ["7", "7.0", true],
  ["7", "70", false],
  ["2026-03-04", "2026-04-03", false],
  ["2026-03-04T05:00", "2026-03-04T06:00", false],
  ["9007199254740992", "9007199254740993", false],
])("contexts with the values %s and %s overlap: %s", (one, other, expected) => {
  expect(overlaps({ k: one }, { k: other })).toBe(expected);
});
