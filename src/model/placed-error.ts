import { messageOf } from "./refusal";
import type { FilePosition } from "./text";

/** An error with the line of the user's file that caused it. */
export class PlacedError extends Error {
  constructor(
    cause: unknown,
    readonly position: FilePosition | undefined,
  ) {
    super(messageOf(cause), { cause });
  }
}
