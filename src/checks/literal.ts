import type { ConfigNumber } from "../model/config-values";
import type { CheckedColumn } from "./columns";
import type { CheckSyntax } from "./syntax";

export type Literal = string | ConfigNumber | boolean;

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export function isNumeric(value: Literal): boolean {
  return NUMBER.test(String(value));
}

/** A value of the config as SQL of the column's type, so that no engine has to guess a conversion. */
export function literalFor(column: CheckedColumn, value: Literal, syntax: CheckSyntax): string {
  const text = String(value);
  const asWritten = typeof value === "string" ? syntax.string(value) : text.toUpperCase();
  if (syntax.coerce) return asWritten;
  switch (column.kind) {
    case "text":
      return syntax.string(text);
    case "time":
      return syntax.timeLiteral?.(syntax.string(text)) ?? syntax.string(text);
    case "number":
      if (isNumeric(value) || typeof value === "boolean") return text.toUpperCase();
      throw new Error(`The column "${column.name}" holds numbers, and "${text}" is not one.`);
    default:
      return asWritten;
  }
}

/** SQL for the column's value under which only identical values are equal. */
export function exactValue(column: CheckedColumn, syntax: CheckSyntax, sql = column.sql): string {
  return column.kind === "text" && syntax.exactText ? syntax.exactText(sql) : sql;
}
