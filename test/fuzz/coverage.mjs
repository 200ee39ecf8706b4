import { Session } from "node:inspector/promises";

/** V8's block coverage of one script, which must be loaded after this. Gives the blocks met since the last call. */
export async function watchBlocks(scriptName) {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return async () => {
    const { result } = await session.post("Profiler.takePreciseCoverage");
    const functions = result.find(({ url }) => url.endsWith(scriptName))?.functions ?? [];
    return functions.flatMap(({ ranges }) => ranges.filter(({ count }) => count > 0).map((range) => range.startOffset));
  };
}
