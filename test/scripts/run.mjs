// npm run test:scripts -- [COUNT [SEED]] [--case NUMBER]… [--shape REGEXP] [--mutant NAME]:
// plays seeded scripts, and prints each fault.
import path from "node:path";
import { parseArgs } from "node:util";
import { MUTANTS } from "../faults/mutants.mjs";
import { loadMutated } from "../faults/mutation.mjs";

const options = { case: { type: "string", multiple: true }, shape: { type: "string" }, mutant: { type: "string" } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [count = 5000, seed = 1] = positionals.map(Number);
const mutant = values.mutant ? MUTANTS[values.mutant] : { edits: [] };
if (!mutant) throw new Error(`There is no mutant ${values.mutant}.`);

const { openPlayer, numbersOf } = await loadMutated(mutant, path.join(import.meta.dirname, "player.ts"));
const player = openPlayer();
const numbers = values.case?.map(Number) ?? numbersOf(seed, count, values.shape);
const ends = new Map();
let [played, ordinary, faulty] = [0, 0, 0];
try {
  for (const number of numbers) {
    const { faults, end, reason, account, isOrdinary } = await player.play(seed, number);
    const label = reason ? `${end}: ${reason}` : end;
    ends.set(label, (ends.get(label) ?? 0) + 1);
    if (++played % 500 === 0) console.log(`${played} played`);
    if (isOrdinary) ordinary++;
    if (faults.length > 0) console.log(`FAULT in case ${number}: ${faults.join("; ")}`);
    if (faults.length > 0 || values.case) console.log(`${account()}\n`);
    if (faults.length > 0 && ++faulty && values.mutant) break;
  }
} finally {
  await player.close();
}

for (const [label, cases] of [...ends].sort(([one], [other]) => one.localeCompare(other)))
  console.log(`${String(cases).padStart(6)} ${((100 * cases) / played).toFixed(1).padStart(5)}%  ${label}`);
console.log(`${played} cases, ${ordinary} of them ordinary, and ${faulty} with a fault.`);
if (faulty > 0) console.log(`To play one again: npm run test:scripts -- 1 ${seed} --case NUMBER`);
process.exitCode = faulty > 0 ? 1 : 0;
