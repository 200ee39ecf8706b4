import type { ExecutionContext } from "./context";
import { extentOf, isSameValue, type Extent } from "./context-value";

/** The values that one key of a context may have: one of `values`, or any whose `Extent` meets these ends. */
export interface Bound {
  readonly values?: readonly string[];
  readonly min?: number;
  readonly max?: number;
  /** The ends are times. */
  readonly isTime?: boolean;
}

/** A key that is not here may have any value. */
export type Bounds = Readonly<Record<string, Bound>>;

/** G14: the contexts of a source that a table reads, which are those within any of these bounds. Plain JSON. */
export type Coverage = readonly Bounds[];

export function exactly(context: ExecutionContext): Bounds {
  return Object.fromEntries(Object.entries(context).map(([key, value]) => [key, { values: [String(value)] }]));
}

/** A context that lacks a key holds the rows of all of its values. */
export function isCovered(coverage: Coverage, context: ExecutionContext): boolean {
  return coverage.some((bounds) =>
    Object.entries(bounds).every(([key, bound]) => !Object.hasOwn(context, key) || allows(bound, String(context[key]))),
  );
}

function allows({ values, min = -Infinity, max = Infinity, isTime = false }: Bound, value: string): boolean {
  if (values) return values.some((allowed) => isSameValue(allowed, value));
  const extent = extentOf(value);
  return !extent || isTime === (extent.unit === "number") || (extent.max >= min && extent.min <= max);
}

/** The time that a context is for: that of its `ds`, or else of its latest date. */
export function timeOf(context: ExecutionContext): Extent | undefined {
  const times = (values: readonly unknown[]): Extent[] =>
    values.flatMap((value) => extentOf(String(value)) ?? []).filter(({ unit }) => unit !== "number");
  return times([context.ds])[0] ?? times(Object.values(context)).sort((one, other) => other.max - one.max)[0];
}

/** Before any date, and still an exact integer for every store. */
const NO_TIME = -Number.MAX_SAFE_INTEGER;

/** Orders contexts so that none that is covered comes after `endOf` the coverage. */
export function startOf(context: ExecutionContext): number {
  const starts = Object.values(context).flatMap((value) => extentOf(String(value)) ?? []);
  return Math.min(
    timeOf(context)?.min ?? NO_TIME,
    ...starts.filter(({ unit }) => unit !== "number").map(({ min }) => min),
  );
}

export function endOf(coverage: Coverage): number {
  const endOfBound = ({ values, max, isTime }: Bound): number => {
    if (values) return Math.max(...values.map((value) => timeOf({ value })?.max ?? -NO_TIME));
    return (isTime ? max : undefined) ?? -NO_TIME;
  };
  return coverage.reduce(
    (end, bounds) => Math.max(end, Math.min(-NO_TIME, ...Object.values(bounds).map(endOfBound))),
    NO_TIME,
  );
}
