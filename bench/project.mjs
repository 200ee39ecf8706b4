// Loading and editing a generated project. The peer is a process that only reads the same files.
// Usage: node bench/project.mjs [number of files…]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import * as esbuild from "esbuild";
import { fileOf, tableName, writeProject } from "./editor-workspace.mjs";

const ROUNDS = 3;
const KEYSTROKES = 100;
const repository = path.dirname(import.meta.dirname);

const READ_ALL = `for (const entry of fs.readdirSync(".", { recursive: true, withFileTypes: true }))
  if (entry.isFile()) fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8")`;

function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function bestRun(root, args) {
  const run = () => execFileSync(process.execPath, args, { cwd: root, stdio: "ignore" });
  return Math.min(...Array.from({ length: ROUNDS }, () => milliseconds(run)));
}

/** The extension's own way in, which the library does not export. */
function bundledLoader(folder) {
  const outfile = path.join(folder, "load.cjs");
  const alias = { "jsonc-parser": "jsonc-parser/lib/esm/main.js" };
  const options = { absWorkingDir: repository, bundle: true, platform: "node", alias, outfile };
  esbuild.buildSync({ ...options, entryPoints: ["src/workspace/load.ts"] });
  return createRequire(import.meta.url)(outfile).loadProjectInSteps;
}

function longestStep(steps) {
  let step;
  let longest = 0;
  do
    longest = Math.max(
      longest,
      milliseconds(() => (step = steps.next())),
    );
  while (!step.done);
  return { longest, project: step.value };
}

/** Each keystroke changes what the file reads, which is the costly kind. */
function keystrokes(project, file) {
  const times = Array.from({ length: KEYSTROKES }, (_, index) => {
    const text = project.text(file).replace(/FROM \w+/, `FROM ${tableName(index)}`);
    return milliseconds(() => project.update(file, text).files.forEach((changed) => project.problemsIn(changed)));
  });
  return times.sort((one, other) => one - other)[Math.floor(KEYSTROKES * 0.95)];
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];
for (const size of sizes) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-bench-"));
  const root = path.join(folder, "project");
  try {
    writeProject(root, size)();
    const read = bestRun(root, ["-e", READ_ALL]);
    const check = bestRun(root, [path.join(repository, "dist/cli.js"), "check"]);
    const { longest, project } = longestStep(bundledLoader(folder)(root, { env: {}, trusted: true }));
    const shown = (time) => `${time.toFixed(0)} ms`;
    console.log(`${size} files: read ${shown(read)}, check ${shown(check)} (${(check / read).toFixed(1)}×)`);
    console.log(
      `  longest step of loading ${shown(longest)}, keystroke p95 ${shown(keystrokes(project, fileOf(size >> 1)))}`,
    );
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
