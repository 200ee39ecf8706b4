import type { Span } from "../model/text";

/** How a text is written inside a string of SQL. */
export const SQL_ESCAPES: readonly ((text: string) => string)[] = [
  (text) => text.replaceAll("'", "''"),
  (text) => text.replace(/['\\]/g, "$&$&"),
  (text) => text.replace(/['\\]/g, "\\$&"),
];

export function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

const unitEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const urlEncoded = (text: string): string => encodeURIComponent(Buffer.from(text).toString());
const percentEscape = (character: string): string => `%${character.charCodeAt(0).toString(16)}`;

const ESCAPES: readonly ((text: string) => string)[] = [
  (text) => text,
  ...SQL_ESCAPES,
  (text) => text.replaceAll('"', '""'),
  (text) => text.replaceAll("\\", "\\\\"),
  (text) => text.replaceAll("'", "'\\''"),
  jsonEscaped,
  (text) => jsonEscaped(text).replace(/[^ -~]/g, unitEscape),
  (text) => jsonEscaped(text).replace(/[^ -~]|[<>&']/g, unitEscape),
  urlEncoded,
  (text) => urlEncoded(text).replace(/[!'()*]/g, percentEscape),
  (text) =>
    urlEncoded(text)
      .replace(/[!'()*]/g, percentEscape)
      .replaceAll("%2F", "/"),
  (text) =>
    urlEncoded(text)
      .replace(/[!'()*]/g, percentEscape)
      .replaceAll("%20", "+"),
];

/** A value as it is, and as SQL, a shell, JSON and a URL would escape it; all in `folded` case. */
export function spellingsOf(value: string): string[] {
  return [...new Set(ESCAPES.map((escape) => folded(escape(value))))];
}

/** In lower case, with every offset unchanged. */
export function folded(text: string): string {
  return text.replace(/[^İ]+/g, (part) => part.toLowerCase());
}

export function occurrences(text: string, sought: string): Span[] {
  const found = [];
  for (let start = sought ? text.indexOf(sought) : -1; start >= 0; start = text.indexOf(sought, start + 1)) {
    found.push({ start, end: start + sought.length });
  }
  return found;
}

/** Whether any text may hold this by chance, as it does `7`, `mart` or `1000`. */
export function isCommon(value: string): boolean {
  return value.length < 4 || /^(?:\p{L}{4,7}|[\d.+-]{4,7})$/u.test(value);
}

/** Not part of a longer word, number or date. */
export function standsAlone(text: string, { start, end }: Span): boolean {
  const before = text.slice(Math.max(0, start - 2), start + 1);
  const after = text.slice(end - 1, end + 2);
  const isJoinedBefore = /[\p{L}\d_]{2}$|\d[.:-]\d$/u.test(before);
  return !isJoinedBefore && !/^[\p{L}\d_]{2}|^\d[.:-]\d/u.test(after);
}

export function isWithin(span: Span, others: readonly Span[]): boolean {
  return others.some(({ start, end }) => start <= span.start && span.end <= end);
}

/** Spans that overlap get one replacement, that of the first. */
export function replacing<Found extends Span>(
  text: string,
  spans: readonly Found[],
  by: (span: Found) => string,
): string {
  let result = "";
  let done = 0;
  for (const span of spans.toSorted((one, other) => one.start - other.start || other.end - one.end)) {
    if (span.start >= done) result += text.slice(done, span.start) + by(span);
    done = Math.max(done, span.end);
  }
  return result + text.slice(done);
}
