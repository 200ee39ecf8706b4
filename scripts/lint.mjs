import { runNode } from "./run-node.mjs";

runNode("node_modules/typescript/bin/tsc");
runNode("node_modules/eslint/bin/eslint.js", ["--max-warnings", "0", "."]);
runNode("node_modules/prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "**/*.{ts,mjs,cjs,css}"]);
