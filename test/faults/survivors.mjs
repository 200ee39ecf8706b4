// node test/faults/survivors.mjs [MUTANT…]: runs against each mutant the test, or the scripts, that must fail for it.
import path from "node:path";
import { createVitest } from "vitest/node";
import settings from "../../vitest.config.mjs";
import { MUTANTS } from "./mutants.mjs";
import { loadMutated, mutated } from "./mutation.mjs";

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(MUTANTS)) {
  const { failsTest, failsScripts } = MUTANTS[name];
  if (!failsTest && !failsScripts) continue;
  const failure = await (failsTest ? firstFailure : firstFaultyScript)(MUTANTS[name]);
  console.log(failure ? `caught    ${name}: ${failure.split("\n")[0].slice(0, 100)}` : `SURVIVED  ${name}`);
  if (!failure) process.exitCode = 1;
}

/** A mutant that does not load fails no test, and so counts as a survivor. */
async function firstFailure(mutant) {
  const [file, testNamePattern] = mutant.failsTest;
  const { testTimeout, hookTimeout } = settings.test;
  const { exitCode } = process;
  const vitest = await createVitest(
    "test",
    // The module cache would serve one mutant's code to the next.
    {
      config: false,
      fsModuleCache: false,
      watch: false,
      reporters: [{}],
      bail: 1,
      testNamePattern,
      testTimeout,
      hookTimeout,
    },
    {
      define: settings.define,
      plugins: [{ name: "mutant", enforce: "pre", transform: (text, file) => mutated(mutant, file, text) }],
    },
  );
  const { testModules } = await vitest.start([`test/gate/${file}.test.ts`]).finally(() => vitest.close());
  // Vitest sets it when a test fails, which here is success.
  process.exitCode = exitCode;
  for (const { message } of testModules[0].errors()) console.error(message);
  const [failed] = testModules[0].children.allTests("failed");
  return failed?.result().errors[0].message;
}

/** Only among the cases that `npm run test:scripts` plays by default, in which the gate itself has no fault. */
async function firstFaultyScript(mutant) {
  const { openPlayer, numbersOf } = await loadMutated(mutant, path.join(import.meta.dirname, "../scripts/player.ts"));
  const player = openPlayer();
  try {
    for (const number of numbersOf(1, 5000, mutant.failsScripts)) {
      const { faults } = await player.play(1, number);
      if (faults.length > 0) return `case ${number}: ${faults.join("; ")}`;
    }
  } finally {
    await player.close();
  }
}
