import type { TokenRange, Tokens } from "../../sql/tokens/tokens";

/** Changes to a query's text. Inner ranges must be wrapped before those around them. */
export interface Rewriting {
  wrap(range: TokenRange, before: string, after: string): void;
  replace(range: TokenRange, text: string): void;
  finish(): string;
}

export function rewriting(tokens: Tokens): Rewriting {
  const texts = Array.from({ length: tokens.count }, (_, at) => tokens.source(at));
  return {
    wrap({ from, to }, before, after) {
      // The space keeps it off a keyword that touches the range, as in `WHERE"a"`.
      texts[from] = (tokens.touches(from) && /\w$/.test(tokens.source(from - 1)) ? " " : "") + before + texts[from];
      texts[to - 1] += after;
    },
    replace({ from, to }, text) {
      texts.fill("", from, to)[from] = text;
    },
    finish: () =>
      texts.map((text, at) => tokens.text.slice(at && tokens.end(at - 1), tokens.start(at)) + text).join("") +
      tokens.text.slice(tokens.count && tokens.end(tokens.count - 1)),
  };
}
