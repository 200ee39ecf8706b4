import * as z from "zod";
import { defineCheck } from "../definition";
import { exactNumber } from "../exact-keys";
import { columnKey, typedCheckKeys } from "../keys";
import { exactValue, literalFor } from "../literal";
import { probeValues } from "../rows";

export const acceptedValues = defineCheck({
  schema: z.strictObject({
    type: z.literal("accepted_values").describe("A column holds only the listed values."),
    ...typedCheckKeys,
    column: columnKey,
    values: z
      .array(z.union([z.string(), exactNumber, z.boolean(), z.null()]))
      .min(1, "List at least one value.")
      .describe("The values that pass. NULL always does."),
  }),
  snippet: { column: "${2:column}", values: ["${3:value}"] },
  prepare(spec, setting) {
    // With a NULL in its list, NOT IN is never true.
    const values = spec.values
      .filter((value) => value !== null)
      .map((value) => (typeof value === "string" ? setting.render(value, "values") : value));
    return probeValues(spec, setting, (column) => {
      const list = values.map((value) => literalFor(column, value, setting.syntax)).join(", ");
      return values.length === 0 ? "1 = 1" : `${exactValue(column, setting.syntax)} NOT IN (${list})`;
    });
  },
});
