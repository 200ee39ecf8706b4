import type { Engine } from "../model/connection";
import { dialectNamed, type Dialect } from "../sql/dialect";
import { quoteIdentifier, quoteString } from "../sql/names";

/** The SQL of typed checks that differs between engines. Arguments are SQL, except `regex`. */
interface EngineSyntax {
  /** Whether the value holds a match anywhere, minding letter case. */
  matches(value: string, regex: string, quote: (text: string) => string): string;
  /** A date or timestamp as seconds since the epoch, or as ISO 8601 text with its offset if it has one. */
  instant(time: string): string;
  /** The same for a column that the engine shows in the session's zone without saying so. */
  zonedInstant?(column: string): string;
  /** Text as it must be compared for "a" to differ from "A" and from "a ". */
  exactText?(text: string): string;
  timeLiteral?(quoted: string): string;
  /** Where any column can hold any type: a value read as a number or as a time, and NULL if it is not one. */
  readonly coerce?: Readonly<Record<"number" | "time", (value: string) => string>>;
}

export interface CheckSyntax extends EngineSyntax {
  readonly dialect: Dialect;
  readonly identifier: (name: string) => string;
  readonly string: (text: string) => string;
}

/** PostgreSQL reads `\b` as a backspace, and calls a word boundary `\y`. */
function withPostgresBoundaries(regex: string): string {
  const boundaries: Readonly<Record<string, string>> = { "\\b": "\\y", "\\B": "\\Y" };
  return regex.replace(/\\.|\[(?:\\.|[^\\\]])*\]/gs, (piece) => boundaries[piece] ?? piece);
}

const SYNTAX: Readonly<Record<Engine, EngineSyntax>> = {
  sqlite: {
    matches: (value, regex, quote) => `CAST(${value} AS TEXT) REGEXP ${quote(regex)}`,
    instant: (time) => time,
    coerce: {
      number: (value) => `CASE WHEN CAST(${value} AS NUMERIC) = ${value} THEN CAST(${value} AS NUMERIC) END`,
      time: (value) => `unixepoch(${value}, 'auto', 'subsec')`,
    },
  },
  postgres: {
    matches: (value, regex, quote) => `CAST(${value} AS text) ~ ${quote(withPostgresBoundaries(regex))}`,
    instant: (time) => `EXTRACT(EPOCH FROM ${time})`,
  },
  mysql: {
    matches: (value, regex, quote) => `CONVERT(${value} USING utf8mb4) REGEXP ${quote(`(?-i)${regex}`)}`,
    instant: (time) => time,
    zonedInstant: (column) => `UNIX_TIMESTAMP(${column})`,
    exactText: (text) => `CAST(CONVERT(${text} USING utf8mb4) AS BINARY)`,
  },
  trino: {
    matches: (value, regex, quote) => `regexp_like(CAST(${value} AS varchar), ${quote(regex)})`,
    instant: (time) => `to_iso8601(${time})`,
    timeLiteral: (quoted) => `TIMESTAMP ${quoted.replace("T", " ").replace("Z", " UTC")}`,
  },
  snowflake: {
    matches: (value, regex, quote) => `REGEXP_INSTR(TO_VARCHAR(${value}), ${quote(regex)}) > 0`,
    instant: (time) => `DATE_PART(EPOCH_SECOND, ${time})`,
  },
  spark: {
    matches: (value, regex, quote) => `CAST(${value} AS STRING) RLIKE ${quote(regex)}`,
    instant: (time) =>
      `IF(typeof(${time}) = 'timestamp', date_format(${time}, 'yyyy-MM-dd HH:mm:ss.SSSXXX'), CAST(${time} AS STRING))`,
  },
};

export function checkSyntax(engine: Engine): CheckSyntax {
  const dialect = dialectNamed(engine);
  return {
    ...SYNTAX[engine],
    dialect,
    identifier: (name) => quoteIdentifier(name, dialect),
    string: (text) => quoteString(text, dialect),
  };
}
