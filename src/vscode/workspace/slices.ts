import { setImmediate } from "node:timers/promises";

const SLICE_MILLISECONDS = 8;

/** Await the returned function between small steps of long work: it lets the editor in whenever a slice is spent. */
export function slicer(): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  const yieldToEditor = async (): Promise<void> => {
    await setImmediate();
    sliceStart = performance.now();
  };
  return () => (performance.now() - sliceStart < SLICE_MILLISECONDS ? undefined : yieldToEditor());
}
