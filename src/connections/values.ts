import type { Column, Rows, Value } from "../model/session";

/** A number while JavaScript can hold it exactly, and text beyond that. */
export function integerValue(digits: string | bigint): Value {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : String(digits);
}

/** JSON has no infinities and no NaN. */
export function floatValue(float: string | number): Value {
  return Number.isFinite(Number(float)) ? Number(float) : String(float);
}

export function bytesValue(bytes: Uint8Array): Value {
  return `\\x${Buffer.from(bytes).toString("hex")}`;
}

/** Keeps the first rows of a result as they arrive, and notes whether there were more. */
export interface RowCollector {
  /** `row` is called only if the row is to be kept. */
  add(row: () => readonly Value[]): void;
  /** Whether the caller wanted rows, and now has all that it can use. */
  isSatisfied(): boolean;
  finish(columns: readonly Column[]): Rows;
}

export function collectRows(maxRows: number | undefined): RowCollector {
  const rows: (readonly Value[])[] = [];
  let truncated = false;
  return {
    add(row) {
      if (rows.length < (maxRows ?? 0)) rows.push(row());
      else truncated = true;
    },
    isSatisfied: () => truncated && maxRows !== undefined,
    finish: (columns) => ({ columns, rows, truncated }),
  };
}
