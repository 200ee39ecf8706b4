import type { Attempt } from "../../signals/attempts";
import { advance, markVisible, revokeBeforeChange, stillCurrent } from "../attempt";
import { foreignSignal } from "../foreign-signals";
import { decide, Halt } from "../halt";
import type { Passage } from "../passage";
import { signalKeyOf } from "../task-log";
import { lostLease, type Tenure } from "../tenure";
import { lostUpstream } from "../upstream";
import { recordedObjection } from "./check";
import { discardStage, siteOf } from "./write";

/** Makes a staged write visible. A write that landed in the table itself has nothing to publish. */
export async function publish(passage: Passage, tenure: Tenure, attempt: Attempt): Promise<Attempt> {
  const { gate, plan, tasks } = passage;
  const { stage } = attempt;
  const isolation = plan.write?.isolation;
  if (!isolation || !stage) return attempt;

  return tasks.run(isolation.publishTaskId, async () => {
    await tenure.confirm();
    const publishing = await rollingBack(passage, tenure, attempt, () => revokeOldSignal(passage, tenure, attempt));
    try {
      await isolation.backend.publish(siteOf(passage, tenure, tenure.signal), stage);
    } catch (error) {
      await discardStage(passage, tenure, stage);
      throw error;
    }
    return decide(gate.store, async (sql) => {
      const current = (await lostLease(sql, tenure.lease)) ?? (await stillCurrent(sql, publishing));
      return current instanceof Halt ? current : markVisible(sql, passage, current);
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
    passage.gate.emit({ type: "rolled-back", key: signalKeyOf(passage.plan) });
    throw error;
  }
}

/** Under `continue` violations do not keep data from being published; an error always does. */
export function forbidsPublishing({ plan }: Passage, objection: Halt): boolean {
  return objection.status !== "failed" || plan.onFailure === "stop";
}

/** G1 for a staged write, once G3 to G5 are known to hold. */
function revokeOldSignal(passage: Passage, { lease }: Tenure, attempt: Attempt): Promise<Attempt> {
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

    const upstream = await revokeBeforeChange(sql, passage, [plan], current.upstream);
    return advance(sql, { ...current, upstream }, "publishing");
  });
}
