import { Refusal } from "./refusal";

/** The most values that one range, or one combination of ranges, may give. */
export const MAX_RANGE_VALUES = 10_000;

const DAY_MS = 86_400_000;
const NUMBERS = /^(\d+)\.\.(\d+)$/;
const DATES = /^(\d{4}-\d{2}-\d{2})\.\.(\d{4}-\d{2}-\d{2})$/;
const MEANT_AS_RANGE = /^\d[\d-]*\.\.[\d.-]*$|^\.\.\d[\d-]*$/;

export function isRange(value: string): boolean {
  return MEANT_AS_RANGE.test(value);
}

/** The values of `0..23`, `00..23` or `2026-02-01..2026-02-28`. Any other value stands for itself. */
export function expandRange(value: string): string[] {
  if (!isRange(value)) return [value];
  const [, first, last] = NUMBERS.exec(value) ?? DATES.exec(value) ?? [];
  if (first === undefined || last === undefined) {
    throw invalid(value, "its ends must be two whole numbers or two dates such as 2026-02-01");
  }
  if (DATES.test(value)) {
    return steps(value, dayNumber(value, first), dayNumber(value, last)).map(dayText);
  }
  const width = first.length > 1 && first.startsWith("0") ? first.length : 0;
  return steps(value, Number(first), Number(last)).map((step) => String(step).padStart(width, "0"));
}

/** Every combination of the pairs' values, with the first key changing slowest. */
export function expandRanges(pairs: Readonly<Record<string, string>>): Record<string, string>[] {
  let contexts: Record<string, string>[] = [{}];
  for (const [key, range] of Object.entries(pairs)) {
    const values = expandRange(range);
    if (contexts.length * values.length > MAX_RANGE_VALUES) {
      throw invalid(range, `with the other ranges it gives more than ${MAX_RANGE_VALUES} contexts`);
    }
    contexts = contexts.flatMap((context) => values.map((value) => ({ ...context, [key]: value })));
  }
  return contexts;
}

function steps(range: string, first: number, last: number): number[] {
  if (first > last) throw invalid(range, "it ends before it starts");
  if (!Number.isSafeInteger(last) || last - first >= MAX_RANGE_VALUES) {
    throw invalid(range, `it has more than ${MAX_RANGE_VALUES} values`);
  }
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function dayNumber(range: string, date: string): number {
  const day = Date.parse(date) / DAY_MS;
  if (Number.isNaN(day) || dayText(day) !== date) throw invalid(range, `${date} is not a date`);
  return day;
}

function dayText(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

function invalid(range: string, cause: string): Refusal {
  return new Refusal("usage", `The range ${range} is not valid: ${cause}.`);
}
