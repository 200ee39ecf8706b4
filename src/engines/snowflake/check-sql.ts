import type { CheckSql } from "../../checks/syntax";

export const checkSql: CheckSql = {
  matches: (value, regex, quote) => `REGEXP_INSTR(TO_VARCHAR(${value}), ${quote(regex)}) > 0`,
  instant: (time) => `DATE_PART(EPOCH_SECOND, ${time})`,
};
