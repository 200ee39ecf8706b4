import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";

export const SETTINGS = { "files.simpleDialog.enable": true, "workbench.editor.enablePreview": false };

/** Takes the name that the save dialog offers, and returns what is then written there. */
export async function acceptSaveDialog(editor, name) {
  const file = path.join(editor.root, name);
  const input = editor.page.locator(".quick-input-box input:visible");
  await expect.poll(() => input.inputValue(), { timeout: 20_000 }).toBe(file);
  await input.press("Enter");
  await expect.poll(() => fs.statSync(file, { throwIfNoEntry: false })?.size, { timeout: 20_000 }).toBeGreaterThan(0);
  return fs.readFileSync(file);
}

/** Collects what the browser refuses under the policy of our pages, which alone has a nonce that is a UUID. */
export function watchForViolations() {
  const seen = [];
  const isOurs = /Content Security Policy.*'nonce-[\da-f]{8}-[\da-f]{4}-/;
  const prepare = (page) => page.on("console", (message) => isOurs.test(message.text()) && seen.push(message.text()));
  return { seen, prepare };
}
