import type { Dialect } from "./dialect";
import { MAX_BODY_DEPTH } from "./limits";
import { stringInside } from "./tokens/quotes";
import { tokenize, tokenizeLeniently } from "./tokens/tokenize";
import type { Tokens } from "./tokens/tokens";

/* Changes to the comments and white space between tokens. They keep every offset. */

const LONE_CR = /\r(?!\n)/g;

/** Ends with LF each line that ends with CR alone, at which SQLite and MySQL do not end a comment. Strings stay. */
export function withLineFeeds(sql: string, dialect: Dialect, tokens?: Tokens): string {
  if (sql.search(LONE_CR) < 0) return sql;
  return rewrite(tokens ?? tokenize(sql, dialect), (gap) => gap.replace(LONE_CR, "\n"));
}

/** Spaces in the place of each comment, also in a body in dollar quotes. */
export function withoutComments(sql: string, dialect: Dialect, depth = 0): string {
  const blankBody = (token: string): string => {
    if (!/^\$\w*\$/.test(token) || depth === MAX_BODY_DEPTH) return token;
    const { text, offset } = stringInside(token);
    return token.slice(0, offset) + withoutComments(text, dialect, depth + 1) + token.slice(offset + text.length);
  };
  return rewrite(tokenizeLeniently(sql, dialect), (gap) => " ".repeat(gap.length), blankBody);
}

function rewrite(tokens: Tokens, ofGap: (gap: string) => string, ofString?: (token: string) => string): string {
  const { text } = tokens;
  const parts: string[] = [];
  let copied = 0;
  const replace = (start: number, end: number, change: (old: string) => string): void => {
    const old = text.slice(start, end);
    const changed = change(old);
    if (changed === old) return;
    parts.push(text.slice(copied, start), changed);
    copied = end;
  };
  for (let index = 0; index <= tokens.count; index++) {
    replace(index === 0 ? 0 : tokens.end(index - 1), tokens.start(index), ofGap);
    if (ofString && tokens.at(index) === "string") replace(tokens.start(index), tokens.end(index), ofString);
  }
  return parts.join("") + text.slice(copied);
}
