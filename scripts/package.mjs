import { runNode } from "./run-node.mjs";

// The README's links and pictures stay relative: the files they name are inside the VSIX.
const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--no-rewrite-relative-links"];

runNode("esbuild.config.mjs");
runNode("node_modules/@vscode/vsce/vsce", ["package", ...flags, ...process.argv.slice(2)]);
