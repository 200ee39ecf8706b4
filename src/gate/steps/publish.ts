import { BackendRefusal } from "../../backends/site";
import type { Attempt } from "../../signals/attempts";
import { giveBack, journalled, type Journal } from "../../signals/journal";
import { setAside } from "../../signals/set-aside";
import { settle } from "../../signals/settlement";
import { advance, markVisible, revokeBeforeChange, stillCurrent } from "../attempt";
import { foreignSignal } from "../foreign-signals";
import { decide, Halt } from "../halt";
import type { Passage } from "../passage";
import { lostLease, type Tenure } from "../tenure";
import { lostUpstream } from "../upstream";
import { discardStage, flush, reportRollback, settlementsIn, siteOf, stagedTables } from "../write/stage";
import { recordedObjection } from "./check";

/** Makes a staged write visible. A write that landed in the table itself has nothing to publish. */
export async function publish(passage: Passage, tenure: Tenure, attempt: Attempt): Promise<Attempt> {
  const { gate, plan, tasks } = passage;
  const { stage } = attempt;
  const isolation = plan.write?.isolation;
  if (!isolation || !stage) return attempt;

  return tasks.run(isolation.publishTaskId, async () => {
    await tenure.confirm();
    const [publishing, taken] = await rollingBack(passage, tenure, attempt, () =>
      revokeOldSignal(passage, tenure, attempt),
    );
    const site = siteOf(passage, tenure, tenure.signal);
    const settlements = settlementsIn(stage);
    const tables = new Set(settlements.map(({ table }) => table));
    try {
      await isolation.backend.publish(site, stage);
    } catch (error) {
      if (error instanceof BackendRefusal) {
        await decide(gate.store, async (sql) => {
          const lost = await lostLease(sql, tenure.lease);
          if (!lost) await giveBack(sql, taken);
          for (const table of lost ? [] : tables) await settle(sql, table, []);
          return lost;
        });
      }
      await discardStage(passage, tenure, stage);
      throw error;
    }
    await flush(passage, site);
    return decide(gate.store, async (sql) => {
      const current = (await lostLease(sql, tenure.lease)) ?? (await stillCurrent(sql, publishing));
      if (current instanceof Halt) return current;
      for (const table of tables) await settle(sql, table, settlements);
      return markVisible(sql, passage, current);
    });
  });
}

/** If `work` throws, a staged write is thrown away, which leaves the old data and the old signal. */
export async function rollingBack<T>(
  passage: Passage,
  tenure: Tenure,
  attempt: Attempt,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (attempt.phase !== "staged") throw error;
    await discardStage(passage, tenure, attempt.stage);
    reportRollback(passage);
    throw error;
  }
}

/** Under `continue` violations do not keep data from being published; an error always does. */
export function forbidsPublishing({ plan }: Passage, objection: Halt): boolean {
  return objection.status !== "failed" || plan.onFailure === "stop";
}

/** G1 for a staged write, once G3 to G5 are known to hold. */
function revokeOldSignal(passage: Passage, { lease }: Tenure, attempt: Attempt): Promise<[Attempt, Journal]> {
  const { gate, plan } = passage;
  return decide(gate.store, async (sql) => {
    const current = (await lostLease(sql, lease)) ?? (await stillCurrent(sql, attempt));
    if (current instanceof Halt) return current;
    const objection = await recordedObjection(sql, plan, current);
    if (objection && forbidsPublishing(passage, objection)) return objection;
    const lost = await lostUpstream(sql, current.upstream);
    if (lost) return lost;
    const foreign = await foreignSignal(sql, gate, [plan]);
    if (foreign) return new Halt("blocked", foreign);

    const settlements = settlementsIn(current.stage!);
    for (const table of new Set(settlements.map((one) => one.table))) {
      await setAside(
        sql,
        table,
        settlements.filter((one) => one.table === table),
      );
    }
    const [upstream, taken] = await journalled(sql, (sql) =>
      revokeBeforeChange(sql, passage, stagedTables(passage), current.upstream),
    );
    return [await advance(sql, { ...current, upstream }, "publishing"), taken];
  });
}
