import type { Rows, Value } from "../../model/session";
import { shortened, styled, widthOf, type Text } from "./text";

const LONGEST_CELL = 60;

/** Lines up cells in columns. */
export function aligned(rows: readonly (readonly Text[])[], toRight: readonly boolean[] = []): Text[] {
  const sizes = rows.map((row) => row.map(widthOf));
  const widths: number[] = [];
  for (const row of sizes) row.forEach((size, column) => (widths[column] = Math.max(widths[column] ?? 0, size)));
  return rows.map((row, index) => {
    const last = sizes[index]!.findLastIndex((size) => size > 0);
    return row.slice(0, last + 1).map((cell, column) => {
      const padding = " ".repeat(widths[column]! - sizes[index]![column]!);
      if (column === last) return toRight[column] ? [padding, cell] : cell;
      return toRight[column] ? [padding, cell, "  "] : [cell, padding, "  "];
    });
  });
}

export function grid({ columns, rows }: Pick<Rows, "columns" | "rows">): Text[] {
  const header = columns.map(({ name }) => styled("bold", shortened(name, LONGEST_CELL)));
  const numeric = columns.map(({ kind }) => kind === "number");
  return aligned([header, ...rows.map((row) => row.map(cellOf))], numeric);
}

function cellOf(value: Value): Text {
  return value === null ? styled("dim", "NULL") : shortened(String(value), LONGEST_CELL);
}
