import type { Span } from "../model/text";
import type { Dialect } from "./dialect";
import { piecesOf } from "./pieces";
import { tokenize } from "./tokens/tokenize";

export interface StatementText {
  readonly text: string;
  readonly span: Span;
}

/**
 * What to send to a driver, one at a time: no terminator, and no piece that is empty or only a comment.
 * A client's own commands are no statements, so refuse a script with `clientSyntax` first.
 */
export function splitStatements(sql: string, dialect: Dialect): StatementText[] {
  const tokens = tokenize(sql, dialect);
  const { directives } = tokens;
  let next = 0;
  return piecesOf(tokens, dialect).map(({ from, to }) => {
    let { start, end } = tokens.span(from, tokens.at(to - 1) === ";" ? to - 1 : to);
    const previousEnd = from === 0 ? 0 : tokens.end(from - 1);
    for (; next < directives.length && directives[next]!.end <= tokens.start(to); next++) {
      if (directives[next]!.start < previousEnd) continue;
      start = Math.min(start, directives[next]!.start);
      end = Math.max(end, directives[next]!.end);
    }
    return { text: sql.slice(start, end), span: { start, end } };
  });
}
