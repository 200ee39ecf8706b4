import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/scratch";
import { openPlayer } from "./history";

test("through random histories, every fresh signal's rows pass their checks and equal a rebuild", async () => {
  const player = openPlayer(scratch());
  onTestFinished(() => player.close());
  for (let seed = 1; seed <= 8; seed++) expect(await player.play(seed)).toBeUndefined();
  expect(player.tally.judged).toBeGreaterThan(100);
  expect(Object.keys(player.tally.ends)).toEqual(expect.arrayContaining(["failed", "blocked", "skipped"]));
});
