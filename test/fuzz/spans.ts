import assert from "node:assert/strict";
import type { Span } from "../../src/model/text";

export function assertInside({ start, end }: Span, text: string) {
  assert(
    0 <= start && start <= end && end <= text.length,
    `${start}..${end} is not a span of ${text.length} characters.`,
  );
}
