import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { trials } from "./harness";
import { MUTANTS } from "./mutants.mjs";
import { mutated } from "./mutation.mjs";

const PATIENCE_MS = 300_000;
const SETUPS = [
  { engine: "postgres", store: "postgres", backend: "passthrough" },
  { engine: "sqlite", store: "file", backend: "swap" },
];

test.skipIf(process.platform === "win32")(
  "a fault in the middle of a run leaves no false signal, and the next run recovers",
  async () => {
    let landed = 0;
    for await (const trial of trials({ seed: 1, setups: SETUPS })) {
      expect(trial.problems, JSON.stringify(trial, null, 2)).toEqual([]);
      if (trial.landed && ++landed === SETUPS.length) break;
    }
  },
  PATIENCE_MS,
);

test.skipIf(process.platform === "win32")(
  "the harness catches a gate that does not revoke before it writes",
  async () => {
    // This seed's first fault falls inside a write.
    const setups = [{ engine: "postgres", store: "file", backend: "passthrough" }];
    for await (const { problems } of trials({
      seed: 4,
      setups,
      faults: ["kill -9"],
      mutant: MUTANTS["G1-no-revoke"],
    })) {
      if (problems.length > 0) return expect(problems[0]).toMatch(/^false signal/);
    }
  },
  PATIENCE_MS,
);

test.each(Object.entries(MUTANTS))("the mutant %s still fits the source", (_name, mutant) => {
  for (const [name] of mutant.edits) {
    const file = path.join(import.meta.dirname, "../../src", name);
    const text = fs.readFileSync(file, "utf8");
    expect(mutated(mutant, file, text)).not.toBe(text);
  }
});
