import { setImmediate } from "node:timers/promises";

const SLICE_MILLISECONDS = 8;

/** Await the returned function between small steps of long work: it lets the editor in whenever a slice is spent. */
export function slicer(): () => Promise<void> {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart < SLICE_MILLISECONDS) return;
    await setImmediate();
    sliceStart = performance.now();
  };
}
