import { holdsStatements } from "./scanner";
import { CODES, NAMEABLE, TERMINATOR, type Sym } from "./symbols";
import { Tokens } from "./tokens";

const OPENERS: readonly Sym[] = ["(", "[", "{"];
const CLOSERS: readonly Sym[] = [")", "]", "}"];
/** Calls and clauses in whose brackets FROM or WHERE belongs. */
const TAKES_CLAUSES = /^(EXTRACT|TRIM|SUBSTRING|SUBSTR|OVERLAY|POSITION|FILTER|ROWS)$/;

interface OpenBracket {
  /** In the broken tokens. */
  readonly original: number;
  readonly copy: number;
  isQuery: boolean;
}

/**
 * Gives every bracket a partner. A missing one is put in, with no width, where its group most likely ends, so that
 * the parser never meets half a group and still finds the tables around the gap.
 */
export function repairBrackets(broken: Tokens): Tokens {
  const tokens = new Tokens(broken.text, broken.base);
  const { faults, commands, clientText, directives, requotings } = broken;
  Object.assign(tokens, { faults, commands, clientText, directives, requotings });
  for (let from = 0; from < broken.count;) {
    const { to, missing } = measureStatement(broken, from);
    copyStatement(broken, from, to, missing, tokens);
    from = to;
  }
  return tokens;
}

function measureStatement(tokens: Tokens, from: number): { to: number; missing: number } {
  let missing = 0;
  let outermost = from;
  let to = from;
  for (; to < tokens.count; to++) {
    const symbol = tokens.at(to);
    if (OPENERS.includes(symbol) && missing++ === 0) outermost = to;
    if (CLOSERS.includes(symbol) && missing > 0) missing--;
    if (tokens.has(to, TERMINATOR) && !(missing > 0 && holdsStatements(tokens, outermost))) break;
  }
  return { to: to + 1, missing };
}

function copyStatement(broken: Tokens, from: number, to: number, missing: number, tokens: Tokens): void {
  const open: OpenBracket[] = [];
  let reported = false;
  const report = (index: number, message: string): void => {
    if (!reported) tokens.faults.push({ message: `This ${broken.source(index)} ${message}`, span: broken.span(index) });
    reported = true;
  };
  const close = (start: number, end: number): void => {
    const { copy } = open.pop()!;
    tokens.push(tokens.code(copy) + 1, start, end);
    tokens.pair(copy, tokens.count - 1);
  };
  for (let index = from; index < to; index++) {
    const symbol = broken.at(index);
    const [start, end] = [broken.start(index) - broken.base, broken.end(index) - broken.base];
    while (open.length > 0 && (index === to - 1 || (missing > 0 && cannotHold(broken, open.at(-1)!, index)))) {
      report(open.at(-1)!.original, "is never closed");
      close(start, start);
      missing--;
    }
    const innermost = open.at(-1);
    if (CLOSERS.includes(symbol)) {
      if (!innermost || broken.code(innermost.original) + 1 !== broken.code(index)) report(index, "closes nothing");
      if (innermost) close(start, end);
      else tokens.push(CODES.operator, start, end);
    } else if (symbol !== "end") {
      if (innermost && symbol === "SELECT") innermost.isQuery = true;
      if (OPENERS.includes(symbol)) open.push({ original: index, copy: tokens.count, isQuery: false });
      tokens.push(broken.code(index), start, end);
    }
  }
}

/** Whether the token at `index` can only belong outside the bracket. */
function cannotHold(tokens: Tokens, { original, isQuery }: OpenBracket, index: number): boolean {
  const before = tokens.at(index - 1);
  switch (tokens.at(index)) {
    case "FROM":
    case "WHERE":
    case "HAVING":
    case "UNION":
      return !isQuery && before !== "DISTINCT" && !TAKES_CLAUSES.test(tokens.upper(original - 1));
    case "JOIN":
      return !isQuery && tokens.at(original - 1) !== "FROM" && tokens.at(original - 1) !== "JOIN";
    case "SELECT":
      if (!isQuery) return index > original + 1 && tokens.at(original + 1) !== "WITH";
      return !["UNION", "ALL", "DISTINCT", "EXCEPT", "INTERSECT", "MINUS"].includes(before);
    case "INSERT":
      return index > original + 1 && tokens.at(index + 1) === "INTO";
    case ",":
      return (
        tokens.at(original + 1) !== "WITH" &&
        tokens.has(index + 1, NAMEABLE) &&
        tokens.at(index + 2) === "AS" &&
        tokens.at(index + 3) === "("
      );
    default:
      return false;
  }
}
