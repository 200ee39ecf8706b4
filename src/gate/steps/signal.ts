import { count } from "../../model/text";
import type { Attempt } from "../../signals/attempts";
import { resultsOf } from "../../signals/check-results";
import type { Sql } from "../../signals/database";
import { addHistory, putLastRun } from "../../signals/history";
import { putLinks } from "../../signals/links";
import { tellDependants } from "../../signals/revocation";
import { findSignal, putSignal, stored } from "../../signals/signal-rows";
import { advance, stillCurrent } from "../attempt";
import { foreignSignal } from "../foreign-signals";
import { decide, Halt } from "../halt";
import type { Passage } from "../passage";
import { lostLease, type Tenure } from "../tenure";
import { lostUpstream } from "../upstream";
import { recordedObjection } from "./check";

/** A last word, inside the transaction, for an attempt that wrote nothing: halt, keep the standing signal, or go on. */
export type Condition = (sql: Sql) => Promise<Halt | "keep" | undefined>;

/** G2 to G5, verified in the one transaction that writes the signal. No other code of the gate writes one. */
export function signal(passage: Passage, tenure: Tenure, attempt: Attempt, condition?: Condition): Promise<void> {
  const { gate, plan, tasks } = passage;
  return tasks.run(plan.signalTaskId, async () => {
    await tenure.confirm();
    tenure.signal.throwIfAborted();
    await decide(gate.store, async (sql) => {
      const current = (await lostLease(sql, tenure.lease)) ?? (await stillCurrent(sql, attempt));
      if (current instanceof Halt) return current;
      if (current.phase !== "visible" && current.phase !== "auditing") {
        return new Halt("blocked", "its write has not finished, or has not been published");
      }
      const verdict =
        (await recordedObjection(sql, plan, current)) ??
        (await lostUpstream(sql, current.upstream)) ??
        (await condition?.(sql));
      if (verdict instanceof Halt) return verdict;
      const foreign = await foreignSignal(sql, gate, [plan]);
      if (foreign) return new Halt("blocked", foreign);

      if (verdict !== "keep") await emit(sql, passage, current);
      await advance(sql, current, "signalled");
      return putLastRun(sql, plan, "passed");
    });
  });
}

async function emit(sql: Sql, { gate, plan }: Passage, attempt: Attempt): Promise<void> {
  if (await findSignal(sql, plan)) await tellDependants(sql, stored(plan), plan.runContexts);
  const warned = (await resultsOf(sql, stored(plan))).filter(({ outcome }) => outcome === "warned").length;
  const summary = `${count(plan.checks.length - warned, "check")} passed${warned > 0 ? `, ${warned} warned` : ""}`;
  const version = await putSignal(sql, plan, summary, gate.connection(plan.connectionId).database);
  await putLinks(sql, { table: plan.table, context: plan.context, version }, attempt.upstream, plan.cascadePolicy);
  await addHistory(sql, stored(plan), "signalled", summary);
}
