import { describeContext } from "../../../model/context";
import { expandRanges } from "../../../model/range";
import { describeStaleness } from "../../../model/signal";
import type { ListedSignal } from "../../../model/signal-reader";
import type { Command } from "../../command";
import { contextOption, type ContextFlags } from "../../options";
import { keyDocument } from "../../run/document";
import { aligned } from "../../terminal/grid";
import { styled, type Text } from "../../terminal/text";
import { describeMoment, storedName, withStore } from "./store";

export const list: Command<ContextFlags> = {
  usage: "list [table]",
  summary: "List the signals that stand",
  options: [contextOption("only contexts that have this pair; repeatable, and a value may be a range a..b")],
  perform: (invocation, [name], { ctx = {} }) =>
    withStore(invocation, "read", async (store, project) => {
      const wanted = new Set(expandRanges(ctx).map((pairs) => JSON.stringify(Object.values(pairs))));
      const table = name === undefined ? undefined : storedName(project, name);
      const all = await store.list({ table }, (signalled) => project.table(signalled)?.settings.maxAgeSeconds);
      const signals = all.filter(({ context }) =>
        wanted.has(JSON.stringify(Object.keys(ctx).map((key) => context[key]?.toString()))),
      );
      const header = ["table", "context", "status", "since", "note"].map((title) => styled("bold", title));
      return {
        document: { signals: signals.map(documentOf) },
        lines: signals.length > 0 ? aligned([header, ...signals.map(rowOf)]) : ["No signals."],
      };
    }),
};

function documentOf(signal: ListedSignal): object {
  const { staleness, manual } = signal;
  return {
    ...keyDocument(signal),
    status: "passed",
    stale: staleness !== undefined,
    stale_because: staleness && describeStaleness(staleness),
    set_by: manual?.by,
    reason: manual?.reason,
  };
}

function rowOf({ table, context, staleness, emittedAt, summary, manual }: ListedSignal): Text[] {
  const origin = manual ? `set by ${manual.by}${manual.reason ? `: ${manual.reason}` : ""}` : summary;
  const status = staleness ? styled("yellow", "stale") : styled("green", "passed");
  const note = staleness ? describeStaleness(staleness) : styled("dim", origin);
  return [table, describeContext(context), status, describeMoment(emittedAt), note];
}
