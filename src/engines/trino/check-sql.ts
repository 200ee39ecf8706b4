import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `regexp_like(CAST(${value} AS varchar), ${quote(regex)})`,
  instant: (time) => `to_iso8601(${time})`,
  timeLiteral: (quoted) => `TIMESTAMP ${quoted.replace("T", " ").replace("Z", " UTC")}`,
};
