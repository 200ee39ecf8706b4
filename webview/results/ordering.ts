import type { Rows, Value } from "../../src/model/session";

export interface Sort {
  readonly column: number;
  readonly direction: "ascending" | "descending";
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** Ascending, then descending, then the query's own order again. */
export function nextSort(sort: Sort | undefined, column: number): Sort | undefined {
  if (sort?.column !== column) return { column, direction: "ascending" };
  return sort.direction === "ascending" ? { column, direction: "descending" } : undefined;
}

/** The rows' indexes in the order to show them. NULL comes last either way. */
export function orderRows({ columns, rows }: Rows, sort: Sort | undefined): number[] {
  const order = [...rows.keys()];
  if (!sort) return order;
  const compare = columns[sort.column]?.kind === "number" ? compareNumbers : compareText;
  const sign = sort.direction === "ascending" ? 1 : -1;
  return order.sort((first, second) => {
    const [one, other] = [rows[first]![sort.column] ?? null, rows[second]![sort.column] ?? null];
    return one === null || other === null ? Number(one === null) - Number(other === null) : sign * compare(one, other);
  });
}

function compareText(one: Value, other: Value): number {
  return collator.compare(String(one), String(other));
}

/** Big integers and decimals arrive as text, and may differ only in digits that a double drops. */
function compareNumbers(one: Value, other: Value): number {
  const [first, second] = [Number(one), Number(other)];
  if (Number.isNaN(first) || Number.isNaN(second)) {
    return Number(Number.isNaN(first)) - Number(Number.isNaN(second)) || compareText(one, other);
  }
  if (first !== second) return first - second;
  const digits = (value: Value): string => String(value).replace(/^-/, "");
  const [a, b] = [digits(one), digits(other)];
  const wholeLength = (text: string): number => text.split(".")[0]!.length;
  return (first < 0 ? -1 : 1) * (wholeLength(a) - wholeLength(b) || Number(a > b) - Number(a < b));
}
