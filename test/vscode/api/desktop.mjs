// Runs the API suite in desktop VS Code: the one in VSCODE_PATH, or else one that @vscode/test-electron downloads.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { runTests } from "@vscode/test-electron";
import { passedTests, suitePath, writeWorkspace } from "./workspace.mjs";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-"));
try {
  writeWorkspace(root);
  await runTests({
    vscodeExecutablePath: process.env.VSCODE_PATH,
    extensionDevelopmentPath: path.resolve(import.meta.dirname, "../../.."),
    extensionTestsPath: suitePath,
    launchArgs: [root, "--disable-extensions"],
  });
  console.log(`${passedTests(root)} tests passed.`);
} finally {
  fs.rmSync(root, { recursive: true, force: true });
}
