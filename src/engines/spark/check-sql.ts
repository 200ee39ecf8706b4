import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `CAST(${value} AS STRING) RLIKE ${quote(regex)}`,
  instant: (time) =>
    `IF(typeof(${time}) = 'timestamp', date_format(${time}, 'yyyy-MM-dd HH:mm:ss.SSSXXX'), CAST(${time} AS STRING))`,
};
