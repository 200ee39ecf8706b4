import type { Dialect } from "../dialect";
import { identifierAt, identifiersIn } from "../parse/name";
import { NAMEABLE, WORD } from "../tokens/symbols";
import type { TokenRange, Tokens } from "../tokens/tokens";
import type { Identifier } from "../tree";
import { DATE_PART, INFIX_WORDS, PREFIX_WORDS } from "./vocabulary";
import { findWord, inside, isColumnMark, pathAt, splitAtCommas, tupleItems } from "./lists";

export interface ValueItem {
  readonly kind: "value";
  readonly value: TokenRange;
  /** Several for Spark's `explode(m) AS (k, v)`. */
  readonly aliases: readonly Identifier[];
}

export interface StarItem extends TokenRange {
  readonly kind: "star";
  readonly qualifier: readonly Identifier[];
  readonly except: readonly Identifier[];
  readonly replace: readonly ValueItem[];
  readonly rename: readonly ValueItem[];
}

export interface SelectList {
  readonly items: readonly (ValueItem | StarItem)[];
  readonly distinctOn: TokenRange | undefined;
}

const MODIFIER = /^(DISTINCT|DISTINCTROW|ALL|UNIQUE|HIGH_PRIORITY|STRAIGHT_JOIN|SQL_(\w+_(ROWS|RESULT)|(NO_)?CACHE))$/;
/** Words that end an expression, and could be taken for its alias. */
const ENDS_EXPRESSION = /^(END|NULL|TRUE|FALSE|ISNULL|NOTNULL)$/;
const TYPE_ENDING = /^(DOUBLE PRECISION|CHARACTER VARYING|TIME ZONE|AT LOCAL|(IGNORE|RESPECT) NULLS)$/;

export function readSelectList(tokens: Tokens, list: TokenRange, dialect: Dialect): SelectList {
  let { from } = list;
  let distinctOn: TokenRange | undefined;
  for (;;) {
    if (tokens.at(from) === "ON" && tokens.at(from + 1) === "(") {
      distinctOn = inside(tokens, from + 1);
      from = distinctOn.to + 1;
    } else if (tokens.at(from) === "TOP" && ["(", "number", "variable"].includes(tokens.at(from + 1))) {
      from = tokens.after(from + 1);
      while (/^(PERCENT|WITH|TIES)$/.test(tokens.upper(from))) from++;
    } else if (tokens.at(from) === "AS") from += 2;
    else if (from < list.to && MODIFIER.test(tokens.upper(from))) from++;
    else break;
  }
  const items = splitAtCommas(tokens, { from, to: list.to }).map(
    (item) => readStar(tokens, item, dialect) ?? readValue(tokens, item, dialect),
  );
  return { items, distinctOn };
}

function readStar(tokens: Tokens, { from, to }: TokenRange, dialect: Dialect): StarItem | undefined {
  const named = tokens.has(from, NAMEABLE) ? pathAt(tokens, from) : undefined;
  const star = named ? named.to + 1 : from;
  if (tokens.at(star) !== "*" || (named && tokens.at(named.to) !== ".")) return undefined;
  const modifier = (word: RegExp): ValueItem[] => {
    const start = findWord(tokens, { from: star, to }, word) + 1;
    if (start >= to) return [];
    const end =
      tokens.at(start) === "(" ? tokens.after(start) : findWord(tokens, { from: start, to }, /^(REPLACE|RENAME)$/);
    return tupleItems(tokens, { from: start, to: end }).map((item) => readValue(tokens, item, dialect));
  };
  const except = modifier(/^(EXCEPT|EXCLUDE)$/).map(({ value }) => identifierAt(tokens, value.to - 1));
  return {
    kind: "star",
    from,
    to,
    qualifier: named?.path ?? [],
    except,
    replace: modifier(/^REPLACE$/),
    rename: modifier(/^RENAME$/),
  };
}

/** An expression and the alias that may come with it. */
export function readValue(tokens: Tokens, { from, to }: TokenRange, dialect: Dialect): ValueItem {
  const named = (value: TokenRange, alias: number): ValueItem => ({
    kind: "value",
    value,
    aliases: [identifierAt(tokens, alias)],
  });
  const last = to - 1;
  const leads = dialect.transactSql
    ? tokens.at(from + 1) === "="
    : dialect.quirks.includes("leading-aliases") && tokens.at(from + 1) === ":";
  if (leads && (tokens.has(from, NAMEABLE) || tokens.at(from) === "string")) return named({ from: from + 2, to }, from);
  if (last - from >= 2 && tokens.at(last - 1) === "AS") return named({ from, to: last - 1 }, last);
  if (tokens.at(last) === ")" && tokens.at(tokens.partner(last) - 1) === "AS") {
    return {
      kind: "value",
      value: { from, to: tokens.partner(last) - 1 },
      aliases: identifiersIn(tokens, tokens.partner(last)),
    };
  }
  return last > from && isBareAlias(tokens, last)
    ? named({ from, to: last }, last)
    : { kind: "value", value: { from, to }, aliases: [] };
}

function isBareAlias(tokens: Tokens, last: number): boolean {
  const [word, before] = [tokens.upper(last), tokens.upper(last - 1)];
  if (tokens.at(last) === "string") return tokens.at(last - 1) === ")" || tokens.at(last - 1) === "END";
  if (
    !tokens.has(last, NAMEABLE) ||
    tokens.at(last) === "hole" ||
    ENDS_EXPRESSION.test(word) ||
    TYPE_ENDING.test(`${before} ${word}`)
  )
    return false;
  if (DATE_PART.test(word) && (before === "TO" || [2, 3].some((back) => tokens.at(last - back) === "INTERVAL")))
    return false;
  if (!tokens.has(last - 1, WORD))
    return ["quoted", "string", "number", "variable", ")", "]", "}"].includes(tokens.at(last - 1));
  if (tokens.at(last - 2) === "." || before === "VALUE") return true;
  return (
    !INFIX_WORDS.has(before) &&
    !PREFIX_WORDS.has(before) &&
    !/^(OVER|COLLATE|IS)$/.test(before) &&
    !(before === "ZONE" && tokens.upper(last - 3) === "AT")
  );
}

/** The name that an item with no alias gets from its column, through casts and brackets. */
export function impliedName(tokens: Tokens, value: TokenRange): Identifier | undefined {
  let { from, to } = value;
  for (;;) {
    const open = /^(TRY_|SAFE_)?CAST$/.test(tokens.upper(from)) ? from + 1 : from;
    if (tokens.at(open) !== "(" || (tokens.after(open) !== to && tokens.at(tokens.after(open)) !== "::")) break;
    from = open + 1;
    to = findWord(tokens, inside(tokens, open), /^AS$/);
  }
  if (!tokens.has(from, NAMEABLE)) return undefined;
  const { path, to: end } = pathAt(tokens, from);
  return end === to ||
    (isColumnMark(tokens, end) && tokens.after(end) === to) ||
    (tokens.at(end) === "::" && findWord(tokens, { from: end, to }, /^[-+*/|=<>]$/) === to)
    ? path.at(-1)
    : undefined;
}
