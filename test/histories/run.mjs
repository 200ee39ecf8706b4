// npm run test:histories -- [COUNT [FIRST_SEED]] [--mutant NAME]: plays seeded histories, and stops at a false signal.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { MUTANTS } from "../faults/mutants.mjs";
import { loadMutated } from "../faults/mutation.mjs";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { mutant: { type: "string" } } });
const [count = 2000, first = 1] = positionals.map(Number);
const mutant = values.mutant ? MUTANTS[values.mutant] : { edits: [] };
if (!mutant) throw new Error(`There is no mutant ${values.mutant}.`);

const { openPlayer } = await loadMutated(mutant, path.join(import.meta.dirname, "history.ts"));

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
