import { count } from "../../../../model/text";
import { BadRow } from "./records";

/** Digits that would not survive as a number: 007, more than 64 bits hold, and an id such as 123e4567. */
const CODE = /^\s*[+-]?(?:0\d[\d.]*|\d{19,}|[\d.]+e\+?\d{3,})\s*$/i;
const DECIMAL_POINT = /^[+-]?[\d,]*\.\d+$/;

/** A column of a file, and what its values have shown so far. */
export interface FileColumn {
  /** Empty for the padding that a spreadsheet leaves on the right. */
  readonly name: string;
  holdsCodes: boolean;
  mayHaveDecimalCommas: boolean;
}

export function columnsOf(header: readonly string[], delimiter: string): FileColumn[] {
  // Data frames save their index under no name.
  const names = header.map((name, index) => name.trim() || (index === 0 ? "column_1" : ""));
  const seen = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (seen.has(name.toLowerCase())) throw new BadRow(`the header has two columns named "${name}"`);
    seen.add(name.toLowerCase());
  }
  // Spreadsheets part fields with `;` exactly where the comma is the decimal mark.
  return names.map((name) => ({ name, holdsCodes: false, mayHaveDecimalCommas: delimiter === ";" }));
}

/** A row's values, of which each column takes note. */
export function valuesOf(fields: readonly string[], columns: readonly FileColumn[]): (string | null)[] {
  if (fields.length !== columns.length) {
    throw new BadRow(
      `this row has ${count(fields.length, "field")}, and the header, which is the first row, has ${columns.length}`,
    );
  }
  return columns.map((column, index) => {
    const field = fields[index]!;
    if (field === "") return null;
    if (!column.name) throw new BadRow(`column ${index + 1} has no name in the header, which is the first row`);
    column.holdsCodes ||= CODE.test(field);
    column.mayHaveDecimalCommas &&= !DECIMAL_POINT.test(field);
    return field;
  });
}
