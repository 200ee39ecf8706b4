import { Option } from "commander";
import { didYouMean } from "../../../config/suggest";
import { Refusal } from "../../../model/refusal";
import { describeKey } from "../../../model/signal";
import { fingerprintsOf } from "../../../project/fingerprints/fingerprints";
import type { Command } from "../../command";
import { contextOption, type ContextFlags } from "../../options";
import { keyDocument } from "../../run/document";
import { currentUser, databaseOf, keysFor, withStore } from "./store";

export const accept: Command<ContextFlags & { reason?: string }> = {
  usage: "accept <table>",
  summary: "Keep signals that an edit of the table's SQL or checks made stale",
  details: "Without --ctx it is for every context. It runs nothing, and gives no new signal.",
  options: [contextOption(), new Option("--reason <text>", "why the edit does not concern the old rows")],
  perform: (invocation, [name], { ctx, reason }) =>
    withStore(invocation, "write", async (store, project) => {
      const table = project.table(name!);
      if (!table) {
        const hint = didYouMean(
          name!,
          project.tables().map((one) => one.name),
        );
        throw new Refusal("usage", `The project has no table ${name}, so there is no SQL to accept.${hint}`);
      }
      const accepted = await store.accept(table.name, {
        by: currentUser(),
        reason,
        fingerprints: fingerprintsOf(project, table),
        contexts: ctx && keysFor(project, table.name, ctx).map(({ context }) => context),
        database: databaseOf(store, project, table.name),
      });
      return {
        document: { accepted: accepted.map(keyDocument) },
        lines:
          accepted.length > 0
            ? accepted.map((key) => `Accepted the signal of ${describeKey(key)}.`)
            : [`No signal of ${table.name} is stale through its own SQL or checks.`],
      };
    }),
};
