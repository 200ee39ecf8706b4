import { analyseScript } from "../lineage/tables";
import type { Dialect } from "../sql/dialect";
import { splitStatements } from "../sql/split";
import { tokenize } from "../sql/tokens/tokenize";
import { InvalidCheck } from "./definition";

const QUERY_STARTS = ["SELECT", "WITH", "VALUES", "TABLE", "FROM", "("];

/** The one query in `sql`, without its terminator. A statement that writes returns no rows, and so would pass. */
export function onlyQuery(sql: string, key: string, dialect: Dialect): string {
  const statements = splitStatements(sql, dialect);
  if (statements.length !== 1) {
    throw new InvalidCheck(key, `A check is one query, but this SQL has ${statements.length} statements.`);
  }
  const { sinks, dropped } = analyseScript(sql, { dialect });
  if (sinks.length + dropped.length > 0)
    throw new InvalidCheck(key, "A check only reads, but this SQL writes a table.");
  const { text } = statements[0]!;
  if (QUERY_STARTS.includes(tokenize(text, dialect).at(0))) return text;
  throw new InvalidCheck(key, "A check is a query, which starts with SELECT or WITH.");
}
