import { editorPrograms } from "./programs.mjs";
import { startEditorServer } from "./server.mjs";
import { launchBrowser, openWindow } from "./window.mjs";

/** Real VS Code for a script. `work` gets `inWindow(workspace, options, use)`, and everything ends when it does. */
export async function withEditor(work) {
  const programs = editorPrograms();
  if (programs.missing) throw new Error(programs.missing);
  const server = await startEditorServer(programs);
  let browser;
  try {
    browser = await launchBrowser(server.address);
    await work(async (workspace, options, use) => {
      const editor = await openWindow(browser, server.address, workspace, options);
      await use(editor);
      await editor.close();
    });
  } finally {
    await browser?.close();
    await server.stop();
  }
}
