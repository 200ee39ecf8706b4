import type { Dialect } from "../sql/dialect";
import { quoteIdentifier, quoteString } from "../sql/names";

/** The SQL of typed checks that differs between engines. Arguments are SQL, except `regex`. */
export interface CheckSql {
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

/** What checks need of an engine. */
export interface CheckEngine {
  readonly dialect: Dialect;
  readonly checkSql: CheckSql;
}

export interface CheckSyntax extends CheckSql {
  readonly dialect: Dialect;
  readonly identifier: (name: string) => string;
  readonly string: (text: string) => string;
}

export function checkSyntax({ dialect, checkSql }: CheckEngine): CheckSyntax {
  return {
    ...checkSql,
    dialect,
    identifier: (name) => quoteIdentifier(name, dialect),
    string: (text) => quoteString(text, dialect),
  };
}
