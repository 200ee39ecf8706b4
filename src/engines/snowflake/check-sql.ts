import { respelled, splitFlags } from "../../checks/regex";
import type { CheckSql } from "../../checks/syntax";

const uncollated = (value: string): string => `COLLATE(TO_VARCHAR(${value}), '')`;

export const checkSql: CheckSql = {
  // Its regexes are POSIX's, which take flags apart and have only groups that capture.
  matches(value, regex, quote) {
    const parts = splitFlags(regex);
    const pattern = quote(respelled(parts, { "(?:": "(" }));
    return `REGEXP_INSTR(${uncollated(value)}, ${pattern}, 1, 1, 0, 'c${parts.flags}') > 0`;
  },
  instant: (time) => `DATE_PART(EPOCH_SECOND, ${time})`,
  timeOperands: ({ sql, subtype }, { text }) => ({
    value: sql,
    literal: subtype === "zoned" ? `TO_TIMESTAMP_TZ('${text} +00:00')` : `TO_TIMESTAMP_NTZ('${text}')`,
  }),
  exactText: ({ sql }) => uncollated(sql),
  isNaN: ({ sql, subtype }) => subtype && `${sql} = 'NaN'`,
  fromText: {
    textType: "VARCHAR",
    numberType: "NUMBER(38, 12)",
    seconds: (text) => `(DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP_TZ(${text})) / 1000000)`,
  },
};
