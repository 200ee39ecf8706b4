import { expect, onTestFinished, test } from "vitest";
import { numbersOf, openPlayer } from "./player";

test("varied scripts end with the twin's rows and a signal, or with a clear message and no harm", async () => {
  const player = openPlayer();
  onTestFinished(() => player.close());
  const ends = new Set();
  for (const number of numbersOf(1, 75)) {
    const { faults, end, account } = await player.play(1, number);
    expect(faults, account()).toEqual([]);
    ends.add(end);
  }
  expect([...ends].sort()).toEqual(["passed", "refused", "stopped"]);
}, 300_000);
