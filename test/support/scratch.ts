import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";

/** Writes a map of path to text into a folder. An object is written as JSON. */
export function writeFiles(root: string, files: Record<string, string | Uint8Array | object>) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    fs.writeFileSync(file, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A temporary folder with these files, removed when the test ends. */
export function scratch(files: Parameters<typeof writeFiles>[1] = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  writeFiles(root, files);
  return root;
}
