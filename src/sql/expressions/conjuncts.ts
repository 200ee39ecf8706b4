import type { TokenRange, Tokens } from "../tokens/tokens";

/** The parts of a condition that must all be true, without their brackets. A condition with an OR at its top is one. */
export function conjunctsOf(tokens: Tokens, condition: TokenRange): TokenRange[] {
  let { from, to } = condition;
  while (tokens.at(from) === "(" && tokens.partner(from) === to - 1) [from, to] = [from + 1, to - 1];
  const parts: TokenRange[] = [];
  let [start, openCases, openBetweens] = [from, 0, 0];
  for (let index = from; index < to; index = tokens.after(index)) {
    const word = tokens.upper(index);
    if (word === "CASE") openCases++;
    else if (word === "END" && openCases > 0) openCases--;
    else if (openCases > 0) continue;
    else if (word === "OR" || word === "XOR" || isPipes(tokens, index)) return [{ from, to }];
    else if (word === "BETWEEN") openBetweens++;
    else if (word === "AND" && openBetweens > 0) openBetweens--;
    else if (word === "AND") {
      parts.push({ from: start, to: index });
      start = index + 1;
    }
  }
  if (parts.length === 0) return [{ from, to }];
  return [...parts, { from: start, to }].flatMap((part) => conjunctsOf(tokens, part));
}

/** On MySQL `||` is an OR. */
function isPipes(tokens: Tokens, index: number): boolean {
  return tokens.at(index) === "operator" && tokens.source(index, index + 2).startsWith("||");
}
