import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { root, runNode } from "./run-node.mjs";

const VITEST = "node_modules/vitest/vitest.mjs";
const REPORT = path.join(root, "node_modules/.cache/tollkeeper/tests.json");

const args = process.argv.slice(2);
const projects = args.includes("--project") ? [] : ["--project", "core", "--project", "editor"];

function failedFiles() {
  const results = fs.existsSync(REPORT) ? JSON.parse(fs.readFileSync(REPORT, "utf8")).testResults : [];
  return results.filter(({ status }) => status === "failed").map(({ name }) => path.relative(root, name));
}

runNode("esbuild.config.mjs");
fs.rmSync(REPORT, { force: true });
const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${REPORT}`];
const command = [VITEST, "run", ...projects, ...reporters, ...args];
if (spawnSync(process.execPath, command, { cwd: root, stdio: "inherit" }).status !== 0) {
  // VS Code's own timers can swallow a click or a key. The tests of a file share a window, so all of it runs again.
  const failed = failedFiles();
  if (failed.length === 0 || !failed.every((file) => file.startsWith(path.join("test", "vscode")))) process.exit(1);
  console.error(
    `\nOnly tests that drive VS Code failed. They get one more try, in a new window: ${failed.join(", ")}\n`,
  );
  runNode(VITEST, ["run", "--project", "editor", ...failed]);
}
