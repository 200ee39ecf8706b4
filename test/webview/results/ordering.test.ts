import { expect, test } from "vitest";
import { orderRows } from "../../../webview/results/ordering";

function sorted(kind, values, direction = "ascending") {
  const rows = { columns: [{ name: "x", kind }], rows: values.map((value) => [value]), truncated: false };
  return orderRows(rows, { column: 0, direction }).map((index) => values[index]);
}

test("numbers sort by value, also when they arrive as text", () => {
  expect(sorted("number", ["10", "NaN", -2, "9.5", "-10.25", 1e-7])).toEqual(["-10.25", -2, 1e-7, "9.5", "10", "NaN"]);
});

test("numbers that one double stands for still sort exactly", () => {
  const ascending = ["-9007199254740993", "-9007199254740992", "99999999999999999999", "100000000000000000000"];
  expect(sorted("number", ascending.toReversed())).toEqual(ascending);
});

test("NULL comes last in both directions, and an empty string is a value", () => {
  expect(sorted("text", [null, "b", "", "a"])).toEqual(["", "a", "b", null]);
  expect(sorted("text", [null, "b", "", "a"], "descending")).toEqual(["b", "a", "", null]);
});
