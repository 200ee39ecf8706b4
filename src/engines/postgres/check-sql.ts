import { respelled, splitFlags } from "../../checks/regex";
import type { CheckSql } from "../../checks/syntax";

/** PostgreSQL reads `\b` as a backspace, and calls a word boundary `\y`. */
const SPELLINGS = { "\\b": "\\y", "\\B": "\\Y", ".": "[^\\n\\r]" };

export const checkSql: CheckSql = {
  // A collation that ignores letter case takes no regex.
  matches: (value, regex, quote) => `CAST(${value} AS text) COLLATE "default" ~ ${quote(ownRegex(regex))}`,
  instant: (time) => `EXTRACT(EPOCH FROM ${time})`,
  timeOperands: ({ sql, subtype }, { text }) => ({
    value: sql,
    literal: subtype === "zoned" ? `TIMESTAMPTZ '${text}+00'` : `TIMESTAMP '${text}'`,
  }),
  // citext ignores letter case under any collation.
  exactText: ({ sql, subtype }) => `${subtype === "custom" ? `CAST(${sql} AS text)` : sql} COLLATE "C"`,
  isNaN: ({ sql, subtype }) => subtype && `${sql} = 'NaN'`,
  fromText: {
    textType: "text",
    numberType: "numeric",
    seconds: (text) => `EXTRACT(EPOCH FROM CAST(${text} AS timestamptz))`,
  },
};

function ownRegex(regex: string): string {
  const parts = splitFlags(regex);
  // Here `w` makes the anchors mind lines, and `s` would undo that.
  const flags = parts.flags.replace("m", "w").replace("s", "");
  return (flags && `(?${flags})`) + respelled(parts, SPELLINGS);
}
