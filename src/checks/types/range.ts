import * as z from "zod";
import type { ConfigNumber } from "../../model/config-values";
import { parseTime } from "../../templates/time";
import type { CheckedColumn } from "../columns";
import { defineCheck } from "../definition";
import { exactNumber } from "../exact-keys";
import { columnKey, nonBlank, requireBounds, typedCheckKeys } from "../keys";
import { isNumeric, literalFor } from "../literal";
import { probeValues } from "../rows";
import type { CheckSyntax } from "../syntax";

const bound = z.union([exactNumber, nonBlank]).optional();

export const range = defineCheck({
  schema: z
    .strictObject({
      type: z.literal("range").describe("A column's values are within bounds."),
      ...typedCheckKeys,
      column: columnKey,
      min: bound.describe("The lowest value that passes: a number, or text such as a date."),
      max: bound.describe("The highest value that passes: a number, or text such as a date."),
    })
    .superRefine(requireBounds),
  snippet: { column: "${2:column}", min: "^${3:0}", max: "^${4:100}" },
  prepare(spec, setting) {
    const limits = (["min", "max"] as const).flatMap((key) => {
      const value = spec[key];
      if (value === undefined) return [];
      return {
        beyond: key === "min" ? "<" : ">",
        value: typeof value === "string" ? setting.render(value, key) : value,
      };
    });
    return probeValues(spec, setting, (column) =>
      limits.map(({ beyond, value }) => comparison(column, beyond, value, setting.syntax)).join(" OR "),
    );
  },
});

function comparison(column: CheckedColumn, beyond: string, limit: string | ConfigNumber, syntax: CheckSyntax): string {
  const { coerce } = syntax;
  // Compared as text, "10" is below "9". A value that is no number, or no time, is in no range.
  if (coerce && isNumeric(limit)) return `COALESCE(${coerce.number(column.sql)} ${beyond} ${String(limit)}, TRUE)`;
  if (coerce && parseTime(String(limit))) {
    return `COALESCE(${coerce.time(column.sql)} ${beyond} ${coerce.time(syntax.string(String(limit)))}, TRUE)`;
  }
  if (column.kind === "text" && typeof limit !== "string") {
    throw new Error(`The column "${column.name}" holds text, not numbers. Cast it in an "expression" check.`);
  }
  return `${column.sql} ${beyond} ${literalFor(column, limit, syntax)}`;
}
