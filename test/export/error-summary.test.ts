import { expect, test } from "vitest";
import { withoutRows } from "../../src/export/error-summary";

test.each([
  ["no such table: main.orders"],
  ["UNIQUE constraint failed: t.id"],
  ['relation "mart.orders" does not exist'],
  ["Table 'shop.orders' doesn't exist"],
  ["python exited with code 3"],
  ["timed out after 0.5 s"],
])("%s is kept whole", (error) => {
  expect(withoutRows(error)).toBe(error);
});

test.each([
  [
    'new row for relation "t" violates check constraint "c"\nFailing row contains (1, ann).',
    'new row for relation "t" violates check constraint "c"',
  ],
  ['invalid input syntax for type integer: "ann"', "invalid input syntax for type integer:"],
  ['value "99999" is out of range for type smallint', "value"],
  ["Duplicate entry 'ann' for key 'PRIMARY'", "Duplicate entry"],
  ["Incorrect integer value: 'ann' for column `a`.`t`.`n` at row 1", "Incorrect integer value:"],
  ["Out of range for integer: 4111111111", "Out of range for integer:"],
  ["[CAST_INVALID_INPUT] The value 'ann' cannot be cast", "[CAST_INVALID_INPUT] The value"],
  ["psql exited with code 3: Key (id)=(ann)", "psql exited with code 3:"],
  ["No row for ann@example.com", "No row for"],
])("%j is cut before the row's text", (error, kept) => {
  expect(withoutRows(error)).toBe(`${kept} … (the run's log has the whole error)`);
});
