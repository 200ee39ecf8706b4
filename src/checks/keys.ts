import * as z from "zod";
import type { ConfigNumber } from "../model/config-values";
import { parseTime } from "../templates/time";
import { templateValues } from "./exact-keys";
import { toleranceSchema } from "./tolerance";

export const nonBlank = z.string().regex(/\S/, "Must not be empty.");

export const columnKey = nonBlank.describe("The column's name, without quotes.");

export const columnsKey = z.array(nonBlank).min(1, "Name at least one column.").describe("The columns' names.");

/** The keys that any check takes. */
export const checkKeys = {
  name: nonBlank.describe("Names the check in results and in its task id. Unique within a table."),
  severity: z
    .enum(["error", "warn"])
    .optional()
    .describe('"warn" reports violations without holding the signal back. The default is "error".'),
  tolerance: toleranceSchema.optional(),
  params: templateValues.optional().describe("Template parameters, merged over the table's."),
};

/** The keys that any typed check takes. */
export const typedCheckKeys = {
  ...checkKeys,
  where: nonBlank.optional().describe("A SQL condition. Only the rows that it keeps are checked."),
  scope: z
    .enum(["partition", "table"])
    .optional()
    .describe('"table" checks every row. By default a table with a partition has only that partition checked.'),
};

interface Bounds {
  readonly min?: ConfigNumber | string;
  readonly max?: ConfigNumber | string;
}

export function requireBounds({ min, max }: Bounds, context: z.RefinementCtx): void {
  if (min === undefined && max === undefined) {
    context.addIssue({ code: "custom", message: 'This check needs "min", "max" or both.' });
  } else if (magnitude(min) > magnitude(max)) {
    context.addIssue({
      code: "custom",
      path: ["min"],
      message: `"min" (${String(min)}) is above "max" (${String(max)}).`,
    });
  }
}

/** NaN for a bound whose order only the database knows. */
function magnitude(bound: Bounds["min"]): number {
  return typeof bound === "string" ? (parseTime(bound)?.epochMs ?? NaN) : Number(bound);
}
