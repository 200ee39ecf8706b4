import { Option } from "commander";
import { describeKey, type SignalKey } from "../../../model/signal";
import { count } from "../../../model/text";
import type { Command } from "../../command";
import { contextOption, type ContextFlags } from "../../options";
import { keyDocument } from "../../run/document";
import { currentUser, keysFor, storedName, withStore } from "./store";

export const revoke: Command<ContextFlags & { reason?: string; all?: boolean }> = {
  usage: "revoke <table>",
  summary: "Take a signal back",
  details: "Signals that relied on it turn stale, or go too where their cascade_policy says so.",
  options: [
    contextOption(),
    new Option("--all", "every context, as when the table is retired").conflicts("ctx"),
    new Option("--reason <text>", "why, for the history"),
  ],
  perform: (invocation, [name], { ctx, reason, all }) =>
    withStore(invocation, "write", async (store, project) => {
      const [table, author] = [storedName(project, name!), { by: currentUser(), reason }];
      const keys = all ? [] : keysFor(project, table, ctx);
      const revoked: SignalKey[] = all ? await store.revokeAll(table, author) : [];
      for (const key of keys) for (const gone of await store.revoke(key, author)) revoked.push(gone);
      const document = { revoked: revoked.map(keyDocument) };
      if (revoked.length > 0)
        return { document, lines: revoked.map((key) => `Revoked the signal of ${describeKey(key)}.`) };

      const others = (await store.list({ table })).length;
      const hint =
        others > 0 ? ` It has ${count(others, "signal")} in other contexts, which --ctx or --all selects.` : "";
      return {
        document,
        lines: [`${keys.length === 1 ? describeKey(keys[0]!) : table} has no signal to revoke.${hint}`],
      };
    }),
};
