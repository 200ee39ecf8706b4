import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, inject } from "vitest";
import { writeFiles } from "../scratch";
import { launchBrowser, openWindow } from "./window.mjs";

export const editorServer = inject("editorServer");

/**
 * A group of tests that share one VS Code window on a scratch folder. A window takes seconds to open, so give the tests
 * files of their own instead of windows of their own. `files` is a map of path to text, or a function that fills the
 * folder. `options` are those of `openWindow`, and `workspace`, the .code-workspace file to open.
 */
export function describeInEditor(title, files, defineTests, options = {}) {
  describe.skipIf(!editorServer)(title, () => {
    const editor = {};
    const root = path.join(fs.realpathSync(os.tmpdir()), `tollkeeper-${crypto.randomUUID()}`, "project");
    let browser;

    beforeAll(async () => {
      fs.mkdirSync(root, { recursive: true });
      if (typeof files === "function") await files(root);
      else writeFiles(root, files);
      browser = await launchBrowser(editorServer);
      Object.assign(editor, await openWindow(browser, editorServer, path.join(root, options.workspace ?? ""), options));
    });

    beforeEach(({ task, onTestFailed }) => {
      onTestFailed(async () => {
        const picture = path.join(os.tmpdir(), `tollkeeper-failed-${task.id}.png`);
        await editor.page.screenshot({ path: picture });
        console.error(`The window when "${task.name}" failed: ${picture}`);
      });
    });

    afterAll(async () => {
      await editor.close?.();
      await browser?.close();
      fs.rmSync(path.dirname(root), { recursive: true, force: true, maxRetries: 5 });
    });

    defineTests(editor);
  });
}
