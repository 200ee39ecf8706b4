import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `CONVERT(${value} USING utf8mb4) REGEXP ${quote(`(?-i)${regex}`)}`,
  instant: (time) => time,
  zonedInstant: (column) => `UNIX_TIMESTAMP(${column})`,
  exactText: (text) => `CAST(CONVERT(${text} USING utf8mb4) AS BINARY)`,
};
