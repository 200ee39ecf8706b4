import { createHash } from "node:crypto";

/** Choices that depend only on the seed, which may be any text. */
export function seeded(seed) {
  let state = createHash("sha256").update(`${seed}`).digest().readUInt32LE();
  const fraction = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return { below, pick: (items) => items[below(items.length)] };
}
