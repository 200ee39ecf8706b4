import { respelledWithFlags } from "../../checks/regex";
import type { CheckSql } from "../../checks/syntax";

/** `$` would also match before a last line break. `\z` would do, but text with a backslash has to be sent as hex. */
const SPELLINGS = { $: "(?!(?s:.))" };

export const checkSql: CheckSql = {
  // The collation, and on MariaDB `default_regex_flags`, would otherwise choose the flags.
  matches: (value, regex, quote) =>
    `CONVERT(${value} USING utf8mb4) REGEXP ${quote(`(?-imsx)${respelledWithFlags(regex, SPELLINGS)}`)}`,
  instant: (time) => time,
  zonedInstant: (column) => `UNIX_TIMESTAMP(${column})`,
  timeOperands: ({ sql, subtype }, { text, seconds }) =>
    subtype === "zoned"
      ? { value: `COALESCE(UNIX_TIMESTAMP(${sql}), 0)`, literal: seconds }
      : { value: sql, literal: `CAST('${text}' AS DATETIME(6))` },
  exactText: ({ sql }) => `CAST(CONVERT(${sql} USING utf8mb4) AS BINARY)`,
  lookupKey: (text) => `UNHEX(SHA2(${text}, 256))`,
  fromText: {
    textType: "CHAR",
    numberType: "DECIMAL(65, 30)",
    seconds(text) {
      const local = `CAST(REGEXP_REPLACE(${text}, '(Z|[+-][0-9:]+)$', '') AS DATETIME(6))`;
      // Such as +0900, which times 100 reads as hours, minutes and seconds.
      const offset = `RPAD(REPLACE(REGEXP_SUBSTR(REPLACE(${text}, 'Z', '+00'), '[+-][0-9:]+$'), ':', ''), 5, '0')`;
      return `(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', ${local}) * 0.000001 - TIME_TO_SEC(CAST(${offset} AS DECIMAL) * 100))`;
    },
  },
};
