// npm run test:histories -- [COUNT [FIRST_SEED]] [--mutant NAME]: plays seeded histories, and stops at a false signal.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import * as esbuild from "esbuild";
import settings from "../../vitest.config.mjs";
import { MUTANTS } from "../faults/mutants.mjs";
import { mutated } from "../faults/mutation.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { mutant: { type: "string" } } });
const [count = 2000, first = 1] = positionals.map(Number);
const mutant = values.mutant ? MUTANTS[values.mutant] : { edits: [] };
if (!mutant) throw new Error(`There is no mutant ${values.mutant}.`);

const outfile = path.join(import.meta.dirname, `../../node_modules/.cache/tollkeeper/histories-${process.pid}.cjs`);
const setup = (build) =>
  build.onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
    contents: mutated(mutant, file, fs.readFileSync(file, "utf8")),
    loader: "ts",
  }));
await esbuild.build({
  entryPoints: [path.join(import.meta.dirname, "history.ts")],
  outfile,
  bundle: true,
  platform: "node",
  packages: "external",
  define: settings.define,
  plugins: [{ name: "mutant", setup }],
});
const { openPlayer } = createRequire(import.meta.url)(outfile);
fs.rmSync(outfile);

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-histories-"));
const player = openPlayer(root);
try {
  let fault;
  for (let seed = first; seed < first + count && !fault; seed++) fault = await player.play(seed);
  console.log(fault ?? "No false signal.");
  console.log(JSON.stringify(player.tally));
  process.exitCode = fault ? 1 : 0;
} finally {
  await player.close();
  fs.rmSync(root, { recursive: true, force: true });
}
