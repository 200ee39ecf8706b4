import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `CAST(${value} AS text) ~ ${quote(withOwnBoundaries(regex))}`,
  instant: (time) => `EXTRACT(EPOCH FROM ${time})`,
};

/** PostgreSQL reads `\b` as a backspace, and calls a word boundary `\y`. */
function withOwnBoundaries(regex: string): string {
  const boundaries: Readonly<Record<string, string>> = { "\\b": "\\y", "\\B": "\\Y" };
  return regex.replace(/\\.|\[(?:\\.|[^\\\]])*\]/gs, (piece) => boundaries[piece] ?? piece);
}
