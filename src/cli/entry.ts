#!/usr/bin/env node
import Module from "node:module";
import { isNodeRecent, relaunch } from "../../scripts/node-runtime.cjs";

const args = process.argv.slice(2);

// The rest of the program is a file of its own, so that neither of the first two cases has to parse it.
if (args.length === 1 && args[0] === "--version") console.log(PACKAGE_VERSION);
else if (!isNodeRecent()) relaunch([__filename, ...args]);
else {
  // A scheduler starts one process for each task.
  Module.enableCompileCache();
  void import("./main").then(({ main }) => main(args));
}
