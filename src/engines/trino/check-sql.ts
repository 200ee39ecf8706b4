import { respelledWithFlags } from "../../checks/regex";
import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) =>
    `regexp_like(CAST(${value} AS varchar), ${quote(respelledWithFlags(regex, { $: "\\z" }))})`,
  instant: (time) => `to_iso8601(${time})`,
  timeOperands: ({ sql, subtype }, { text }) => ({
    value: sql,
    literal: `TIMESTAMP '${text}${subtype === "zoned" ? " UTC" : ""}'`,
  }),
  timeOfDay: (quoted) => `TIME ${quoted}`,
  isNaN: ({ sql, subtype }) => subtype && `is_nan(${sql})`,
  fromText: {
    textType: "varchar",
    numberType: "decimal(38, 12)",
    seconds: (text) => `to_unixtime(from_iso8601_timestamp(${text}))`,
  },
};
