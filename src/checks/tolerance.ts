import * as z from "zod";

const PERCENTAGE = /^(?:100(?:\.0+)?|\d{1,2}(?:\.\d+)?|\.\d+) ?%$/;
const HINT = 'A tolerance is a whole number of rows, such as 5, or a percentage from "0%" to "100%".';

export const toleranceSchema = z
  .union([z.int(HINT).min(0, HINT), z.string().regex(PERCENTAGE, HINT)], HINT)
  .describe('How many violations still pass: a count, or a share of the rows checked, such as "1%". Inclusive.');

export type Tolerance = z.infer<typeof toleranceSchema>;

/** Compares in whole numbers, because 0.07 × 100 is not 7 in floating point. */
export function isWithinPercentage(violations: number, checked: number, percentage: string): boolean {
  const [whole = "", fraction = ""] = percentage.replace(/ ?%$/, "").split(".");
  const scale = 100n * 10n ** BigInt(fraction.length);
  return BigInt(violations) * scale <= BigInt(whole + fraction) * BigInt(checked);
}
