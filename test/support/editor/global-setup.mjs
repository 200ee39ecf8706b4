import { editorPrograms } from "./programs.mjs";
import { startEditorServer } from "./server.mjs";

/** One server for every editor test. */
export default async function setup({ provide }) {
  const programs = editorPrograms();
  if (programs.missing && process.env.CI) throw new Error(programs.missing);
  if (programs.missing) return console.warn(`\n*** THE EDITOR TESTS ARE SKIPPED. ${programs.missing} ***\n`);
  const server = await startEditorServer(programs);
  provide("editorServer", server.address);
  return server.stop;
}
