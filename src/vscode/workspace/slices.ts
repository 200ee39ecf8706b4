import { setImmediate } from "node:timers/promises";
import { drainWithPauses, type Steps } from "../../config/steps";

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

/** Also pauses after a long last step, so that what the caller does next does not add to the same stall. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  const pause = slicer();
  const result = await drainWithPauses(steps, pause);
  await pause();
  return result;
}
