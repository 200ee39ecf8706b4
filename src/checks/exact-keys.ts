import * as z from "zod";
import { ExactNumber, type ConfigNumber, type ConfigValues } from "../model/config-values";

/** A number that keeps all its digits. A key that takes `z.number()` gets the nearest double instead. */
export const exactNumber = uncopied<ConfigNumber>(
  "number",
  (value) => Number.isFinite(value) || value instanceof ExactNumber,
);

/** Values for templates, with their numbers exact and their keys in the order written. */
export const templateValues = uncopied<ConfigValues>(
  "object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);

/** Hands the value on as it is, and shows in errors and in the editor's schema as this type of JSON. */
function uncopied<Value>(type: "number" | "object", accepts: (value: unknown) => boolean): z.ZodType<Value> {
  const schema = z.unknown().check(({ value, issues }) => {
    if (!accepts(value)) issues.push({ code: "invalid_type", expected: type, input: value });
  });
  return schema.meta({ type }) as z.ZodType<Value>;
}
