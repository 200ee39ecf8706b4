import { contextKey, overlaps, type ExecutionContext } from "../model/context";
import { digitsOf, momentOf, type Moment } from "../model/context-value";
import type { SignalKey } from "../model/signal";
import type { Sql } from "./database";

/** Stored contexts from the first text up to, and not including, the second. */
type TextRange = readonly [from: string, to: string];

/**
 * The rows of one of the store's tables whose contexts overlap this one. It seeks along the primary key, so the cost
 * does not grow with the table's other contexts, and it needs no index that Python would have to keep up.
 */
export async function overlappingRows<Row extends { readonly execution_ctx: string }>(
  sql: Sql,
  select: string,
  { table, context }: SignalKey,
): Promise<Row[]> {
  const ranges = rangesAround(context);
  const query = ranges.map(() => `${select} WHERE table_name = ? AND execution_ctx >= ? AND execution_ctx < ?`);
  const rows = await sql.all<Row>(
    query.join(" UNION ALL "),
    ranges.flatMap((range) => [table, ...range]),
  );
  return rows.filter((row) => overlaps(context, JSON.parse(row.execution_ctx) as ExecutionContext));
}

/**
 * A stored context has its keys in order. So of all the texts that go on with a key of this context, such as
 * `{"ds": `, only those are kept that then spell its value.
 */
function rangesAround(context: ExecutionContext): TextRange[] {
  let ranges = [startingWith("{")];
  const before: Record<string, ExecutionContext[string]> = {};
  for (const [key, value] of Object.entries(context).sort(([one], [other]) => (one < other ? -1 : 1))) {
    const named = contextKey({ ...before, [key]: 0 }).slice(0, -2);
    before[key] = value;
    if (!contextKey(context).startsWith(named)) break;
    const own = contextKey(before).slice(named.length, -1);
    const spelt = [startingWith(own), ...spellingsOf(String(value))];
    ranges = [
      ...without(ranges, startingWith(named)),
      ...spelt.map(([from, to]) => [named + from, named + to] as const),
    ];
    ranges = merged(ranges);
  }
  return ranges;
}

/** Where the other spellings of a value lie, as text or as one of Python's numbers. */
function spellingsOf(value: string): TextRange[] {
  const moment = momentOf(value);
  if (moment) return dateSpellings(moment).map(startingWith);
  const digits = digitsOf(value);
  if (!digits) return /^(true|false|null)$/.test(value) ? [value, `"${value}"`].map(startingWith) : [];
  const { sign, whole } = digits;
  const paddings = Array.from({ length: Math.max(3, value.length - whole.length + 2) }, (_, zeros) =>
    "0".repeat(zeros),
  );
  // The quote, the comma and the decimal point all come before the slash, and the digits after it.
  const ended = (start: string): TextRange => [`${start}"`, `${start}/`];
  return [
    ...paddings.map((zeros) => ended(`"${sign}${zeros}${whole}`)),
    startingWith(`"${sign}${"0".repeat(paddings.length)}`),
    ended(sign + whole),
    startingWith(`${sign}${whole}}`),
  ];
}

function dateSpellings({ year, month, day }: Moment): string[] {
  const [yyyy, padded] = [String(year).padStart(4, "0"), (field: number) => String(field).padStart(2, "0")];
  const both = (field: number): string[] => [padded(field), String(field)];
  const separated = ["-", "/"].flatMap((mark) =>
    both(month).flatMap((mm) =>
      day ? both(day).map((dd) => `"${yyyy}${mark}${mm}${mark}${dd}`) : `"${yyyy}${mark}${mm}"`,
    ),
  );
  const compact = day ? `${yyyy}${padded(month)}${padded(day)}` : undefined;
  return compact ? [...separated, `"${compact}`, compact] : separated;
}

/** A stored context is all printable ASCII. */
function startingWith(start: string): TextRange {
  return [start, `${start}\x7f`];
}

function without(ranges: readonly TextRange[], [start, end]: TextRange): TextRange[] {
  return ranges
    .flatMap(([from, to]): TextRange[] => [
      [from, to < start ? to : start],
      [from > end ? from : end, to],
    ])
    .filter(([from, to]) => from < to);
}

function merged(ranges: readonly TextRange[]): TextRange[] {
  const result: TextRange[] = [];
  for (const [from, to] of ranges.toSorted(([one], [other]) => (one < other ? -1 : 1))) {
    const last = result.at(-1);
    if (!last || last[1] < from) result.push([from, to]);
    else if (last[1] < to) result[result.length - 1] = [last[0], to];
  }
  return result;
}
