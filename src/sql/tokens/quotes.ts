import type { Dialect } from "../dialect";

/** What each scanner here gives when the text ends first. Otherwise it gives the offset after the closing mark. */
export const UNCLOSED = -1;

const BACKSLASH = 92;
const CLOSERS: Readonly<Record<string, string>> = { "[": "]", "(": ")", "{": "}", "<": ">" };

/** What follows a string, rather than continuing it. */
const AFTER_STRING = /^[\s,);|]?$/;

/** A doubled closing mark stands for itself. */
export function quotedEnd(text: string, start: number, backslashes: Dialect["backslashEscapes"]): number {
  const close = text[start] === "[" ? "]" : text[start]!;
  for (let at = text.indexOf(close, start + 1); at >= 0; at = text.indexOf(close, at + 1)) {
    if (backslashes && isEscaped(text, at) && (backslashes === true || !AFTER_STRING.test(text.charAt(at + 1))))
      continue;
    if (text[at + 1] !== close) return at + 1;
    at++;
  }
  return UNCLOSED;
}

function isEscaped(text: string, at: number): boolean {
  let before = at - 1;
  while (text.charCodeAt(before) === BACKSLASH) before--;
  return (at - before) % 2 === 0;
}

export function tripleQuotedEnd(text: string, start: number): number {
  const mark = text.slice(start, start + 3);
  let at = text.indexOf(mark, start + 3);
  while (at >= 0 && isEscaped(text, at)) at = text.indexOf(mark, at + 1);
  return at < 0 ? UNCLOSED : at + 3;
}

/** Oracle's `q'[…]'`, from its first quote. */
export function delimitedEnd(text: string, start: number): number {
  const open = text.charAt(start + 1);
  return markEnd(text, `${CLOSERS[open] ?? open}'`, start + 2);
}

export function markEnd(text: string, mark: string, from: number): number {
  const at = text.indexOf(mark, from);
  return at < 0 ? UNCLOSED : at + mark.length;
}

const COMMENT_MARK = /\/\*|\*\//g;

export function blockCommentEnd(text: string, start: number, nested: boolean): number {
  if (!nested) return markEnd(text, "*/", start + 2);
  COMMENT_MARK.lastIndex = start + 2;
  for (let depth = 1, mark = COMMENT_MARK.exec(text); mark; mark = COMMENT_MARK.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return COMMENT_MARK.lastIndex;
  }
  return UNCLOSED;
}

const LINE_BREAK = /[\r\n]/g;

export function lineEnd(text: string, from: number): number {
  LINE_BREAK.lastIndex = from;
  return LINE_BREAK.test(text) ? LINE_BREAK.lastIndex - 1 : text.length;
}

/** What a sticky pattern matches at an offset. */
export function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? text.slice(at, pattern.lastIndex) : undefined;
}

/** The text between a string token's quotes, and how far into the token it starts. Escapes stay as they are. */
export function stringInside(token: string): { readonly text: string; readonly offset: number } {
  const dollar = /^\$[^$]*\$/.exec(token)?.[0].length;
  const [open = "", delimited, triple] = /^(?:(n?q'.)|\w*('''(?=[^']).*?|""")|[\w&:]*['"])/is.exec(token) ?? [];
  const offset = dollar ?? open.length;
  const closing = dollar ?? (delimited ? 2 : triple && token.endsWith(triple) ? 3 : 1);
  const start = triple && closing === 1 ? offset - 2 : offset;
  return { text: token.slice(start, Math.max(start, token.length - closing)), offset: start };
}
