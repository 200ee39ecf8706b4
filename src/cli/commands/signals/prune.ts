import { Option } from "commander";
import type { Command } from "../../command";
import { duration } from "../../options";
import { withStore } from "./store";

export const prune: Command<{ olderThan: number }> = {
  usage: "prune",
  summary: "Remove old history; signals stay",
  options: [new Option("--older-than <duration>", "such as 90d").argParser(duration).makeOptionMandatory()],
  perform: (invocation, _, { olderThan }) =>
    withStore(invocation, "write", async (store) => {
      const removed = await store.prune(Math.ceil(Date.now() - olderThan * 1000));
      return { document: { removed }, lines: [`Removed ${removed} history ${removed === 1 ? "entry" : "entries"}.`] };
    }),
};
