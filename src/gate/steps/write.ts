import type { Site, Stage } from "../../model/backend";
import type { SensorPlan, WritePlan } from "../../model/plan";
import { voidAttempt, type Attempt } from "../../signals/attempts";
import { advance, beginAttempt, markVisible, revokeBeforeChange, stillCurrent } from "../attempt";
import { foreignSignal, writtenTables } from "../foreign-signals";
import { guardedSession } from "../guarded-session";
import { decide, Halt } from "../halt";
import { perform } from "../operation";
import type { Passage } from "../passage";
import { signalKeyOf } from "../task-log";
import { lostLease, type Tenure } from "../tenure";
import { withTimeout } from "../time";
import { describeMissing, poke } from "../upstream";

/** Starts a new attempt and carries out the write. `without` are the sensors that `--no-wait` excused. */
export function write(
  passage: Passage,
  tenure: Tenure,
  plan: WritePlan,
  without: readonly SensorPlan[] = [],
): Promise<Attempt> {
  return passage.tasks.run(plan.taskId, () =>
    withTimeout(passage.plan.timeoutSeconds, tenure.signal, async (signal) => {
      const site = siteOf(passage, tenure, signal);
      const stage = await prepareStage(passage, tenure, plan, site);
      try {
        const attempt = await begin(passage, tenure, without, stage);
        await perform(passage, tenure.lease, plan.operation, site, stage?.target ?? site.table);
        await (plan.isolation?.backend.needsOneSession ? confirmUncommitted(passage, site) : confirmCommitted(site));
        if (stage) await plan.isolation?.backend.seal(site, stage);
        return await finish(passage, tenure, attempt);
      } catch (error) {
        await discardStage(passage, tenure, stage);
        if (stage && !(error instanceof Halt))
          passage.gate.emit({ type: "rolled-back", key: signalKeyOf(passage.plan) });
        throw error;
      }
    }),
  );
}

export function siteOf({ gate, plan }: Passage, tenure: Tenure, signal: AbortSignal): Site {
  const { files } = gate.connection(plan.connectionId);
  return { session: guardedSession(gate, tenure), table: plan.sqlName, files, signal };
}

const DISCARD_SECONDS = 30;

/** Also after a cancel. What cannot be removed now is cleared by the next run; a successor's stage is left alone. */
export async function discardStage(passage: Passage, tenure: Tenure, stage: Stage | undefined): Promise<void> {
  const backend = passage.plan.write?.isolation?.backend;
  if (!stage || !backend) return;
  try {
    await tenure.session.reset();
    await tenure.confirm();
    await decide(passage.gate.store, (sql) => voidAttempt(sql, passage.plan.table));
    await backend.discard(siteOf(passage, tenure, AbortSignal.timeout(DISCARD_SECONDS * 1000)), stage);
  } catch {
    // The error that led here is the one to report.
  }
}

async function prepareStage(
  { gate, plan }: Passage,
  { lease }: Tenure,
  { isolation }: WritePlan,
  site: Site,
): Promise<Stage | undefined> {
  if (!isolation) return undefined;
  // Staging overwrites the last attempt's stage, which must then never be published.
  await decide(gate.store, async (sql) => (await lostLease(sql, lease)) ?? voidAttempt(sql, plan.table));
  return isolation.backend.stage(site);
}

/** G1: whatever this write can make visible loses its signal, on disk, before the first statement. */
function begin(passage: Passage, { lease }: Tenure, without: readonly SensorPlan[], stage?: Stage): Promise<Attempt> {
  const { gate, plan } = passage;
  return decide(gate.store, async (sql) => {
    const lost = await lostLease(sql, lease);
    if (lost) return lost;
    const foreign = await foreignSignal(sql, gate, [plan]);
    if (foreign) return new Halt("blocked", foreign);
    const excused = new Set(without);
    const awaited = plan.sensors.filter((sensor) => !excused.has(sensor));
    const { upstream, missing } = await poke(sql, gate, awaited);
    if (missing.length > 0) return new Halt("blocked", describeMissing(missing));

    const changing = writtenTables(plan).filter((written) => !stage || written !== plan);
    const watched = await revokeBeforeChange(sql, passage, changing, upstream);
    return beginAttempt(sql, passage, { phase: "writing", upstream: watched, stage });
  });
}

/** G2: the data is committed, and the checks will see it as any reader would. */
async function confirmCommitted({ session }: Site): Promise<void> {
  if (await session.inTransaction()) {
    throw new Error("The SQL ended inside a transaction, which was rolled back. End it with COMMIT.");
  }
  await session.reset();
}

/** A commit that the analyser did not see has changed the data under the old signal, so that must go at once. */
async function confirmUncommitted(passage: Passage, { session }: Site): Promise<void> {
  if (await session.inTransaction()) return;
  await passage.gate.store.write((sql) => revokeBeforeChange(sql, passage, [passage.plan], []));
  throw new Halt("errored", "the SQL ended the transaction that was to hold it back, so live data may have changed");
}

function finish(passage: Passage, { lease }: Tenure, attempt: Attempt): Promise<Attempt> {
  return decide(
    passage.gate.store,
    async (sql) => {
      const current = (await lostLease(sql, lease)) ?? (await stillCurrent(sql, attempt));
      if (current instanceof Halt) return current;
      return current.stage ? advance(sql, current, "staged") : markVisible(sql, passage, current);
    },
    { flush: false },
  );
}
