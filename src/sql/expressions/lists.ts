import { identifierAt } from "../parse/name";
import { NAMEABLE } from "../tokens/symbols";
import type { TokenRange, Tokens } from "../tokens/tokens";
import type { Identifier } from "../tree";

const NESTED_TYPE = /^(STRUCT|ARRAY|MAP|RANGE|UNIONTYPE)$/;
const CONSTRAINT = /^(CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|LIKE|FULLTEXT|SPATIAL)$/;

/** The index after the token or group at `index`; a type such as `STRUCT<a INT, b INT>` counts as one. */
export function stepOver(tokens: Tokens, index: number, limit: number): number {
  if (
    tokens.at(index + 1) !== "operator" ||
    tokens.source(index + 1) !== "<" ||
    !NESTED_TYPE.test(tokens.upper(index))
  ) {
    return tokens.after(index);
  }
  let depth = 0;
  for (let at = index + 1; at < limit; at = tokens.after(at)) {
    const mark = tokens.at(at) === "operator" ? tokens.source(at) : "";
    depth += mark === "<" ? 1 : mark === ">" ? -1 : 0;
    if (depth === 0) return at + 1;
  }
  return limit;
}

export function splitAtCommas(tokens: Tokens, { from, to }: TokenRange): TokenRange[] {
  const items: TokenRange[] = [];
  let start = from;
  for (let index = from; index < to; index = stepOver(tokens, index, to)) {
    if (tokens.at(index) !== ",") continue;
    if (index > start) items.push({ from: start, to: index });
    start = index + 1;
  }
  if (to > start) items.push({ from: start, to });
  return items;
}

/** The first token outside brackets whose text is `word`, or the range's end. */
export function findWord(tokens: Tokens, { from, to }: TokenRange, word: RegExp): number {
  let index = from;
  while (index < to && !word.test(tokens.upper(index))) index = tokens.after(index);
  return Math.min(index, to);
}

export function inside(tokens: Tokens, open: number): TokenRange {
  return { from: open + 1, to: tokens.partner(open) };
}

/** The items of `(a, b)`, or the range itself if it is not in brackets. */
export function tupleItems(tokens: Tokens, range: TokenRange): TokenRange[] {
  const open = tokens.at(range.from) === "ROW" ? range.from + 1 : range.from;
  const isTuple =
    tokens.at(open) === "(" &&
    tokens.after(open) === range.to &&
    tokens.at(open + 1) !== "SELECT" &&
    tokens.at(open + 1) !== "WITH";
  return isTuple ? splitAtCommas(tokens, inside(tokens, open)) : [range];
}

/** The dotted name that starts at `from`, and the index after it. */
export function pathAt(tokens: Tokens, from: number): { path: Identifier[]; to: number } {
  const path = [identifierAt(tokens, from)];
  let to = from + 1;
  for (; tokens.at(to) === "." && tokens.has(to + 1, NAMEABLE); to += 2) path.push(identifierAt(tokens, to + 1));
  return { path, to };
}

/** Oracle's `a(+)` and Teradata's `a (FORMAT '…')` are columns, not calls. */
export function isColumnMark(tokens: Tokens, open: number): boolean {
  if (tokens.at(open) !== "(") return false;
  return (
    tokens.source(open, open + 3) === "(+)" ||
    (/^(TITLE|FORMAT)$/.test(tokens.upper(open + 1)) && tokens.at(open + 2) === "string")
  );
}

/** The columns that a list names or defines; constraints and indexes are left out. */
export function columnNames(tokens: Tokens, list: TokenRange): Identifier[] {
  return splitAtCommas(tokens, list)
    .filter(
      (item) => (tokens.has(item.from, NAMEABLE) || tokens.at(item.from) === "string") && !isConstraint(tokens, item),
    )
    .map((item) => pathAt(tokens, item.from).path.at(-1)!);
}

export function isConstraint(tokens: Tokens, { from, to }: TokenRange): boolean {
  const word = tokens.upper(from);
  if (to === from + 1) return false;
  if (CONSTRAINT.test(word)) return true;
  if (word === "PERIOD" || word === "WATERMARK") return tokens.at(from + 1) === "FOR";
  // `KEY k (a)` is an index, and `key varchar(9)` a column.
  const open = tokens.at(from + 1) === "(" ? from + 1 : from + 2;
  return (
    /^(KEY|INDEX|EXCLUDE)$/.test(word) &&
    (tokens.at(from + 1) === "USING" ||
      (tokens.at(open) === "(" && tokens.has(open + 1, NAMEABLE) && tokens.upper(open + 1) !== "MAX"))
  );
}
