import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `CAST(${value} AS TEXT) REGEXP ${quote(regex)}`,
  instant: (time) => time,
  coerce: {
    number: (value) => `CASE WHEN CAST(${value} AS NUMERIC) = ${value} THEN CAST(${value} AS NUMERIC) END`,
    time: (value) => `unixepoch(${value}, 'auto', 'subsec')`,
  },
};
