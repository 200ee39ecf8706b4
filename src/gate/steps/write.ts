import type { Site, Stage } from "../../model/backend";
import type { SensorPlan, WrittenTable } from "../../model/plan";
import { describeKey } from "../../model/signal";
import type { Attempt } from "../../signals/attempts";
import type { Sql } from "../../signals/database";
import { giveBack, journalled, type Journal } from "../../signals/journal";
import { settle, type Settlement } from "../../signals/settlement";
import { strayRows, WriteFailed } from "../../writes/objection";
import type { PartitionWatch } from "../../writes/partition-watch";
import { advance, beginAttempt, markVisible, revokeBeforeChange, stillCurrent } from "../attempt";
import { foreignSignal, writtenTables } from "../foreign-signals";
import { decide, Halt } from "../halt";
import type { Passage } from "../passage";
import { signalKeyOf } from "../task-log";
import { lostLease, type Tenure } from "../tenure";
import { withTimeout } from "../time";
import { describeMissing, poke } from "../upstream";
import { recoverSetAside, settlementOf, watchesFor } from "../write/other-contexts";
import { perform, targetOf, type Performance } from "../write/perform";
import { refuseUnsafeWrite } from "../write/refusals";
import {
  discardStage,
  flush,
  prepareStage,
  reportRollback,
  siteAfterFailure,
  siteOf,
  stagedTables,
  withSettlements,
} from "../write/stage";
import type { SurveyedPassage } from "../write/survey";

/** Starts a new attempt and carries out the write. `without` are the sensors that `--no-wait` excused. */
export function write(passage: SurveyedPassage, tenure: Tenure, without: readonly SensorPlan[] = []): Promise<Attempt> {
  const { taskId, operation, isolation } = passage.plan.write!;
  return passage.tasks.run(taskId, () =>
    withTimeout(passage.plan.timeoutSeconds, tenure.signal, async (signal) => {
      const site = siteOf(passage, tenure, signal);
      await recoverSetAside(passage, tenure, site);
      await refuseUnsafeWrite(passage, site);
      const stage = await prepareStage(passage, tenure, site);
      let performance: Performance | undefined;
      let taken: Journal | undefined;
      try {
        const watches = await watchesFor(passage, tenure, site, targetOf(passage, stage));
        const [attempt, journal] = await begin(passage, tenure, without, stage);
        taken = journal;
        performance = { passage, tenure, site, stage, watches: [...watches.values()] };
        await perform(performance, operation);
        await (isolation?.backend.needsOneSession ? confirmUncommitted(passage, site) : confirmCommitted(site));
        // Whatever goes wrong from here on, the write has happened.
        taken = undefined;
        await (stage ? isolation!.backend.seal(site, stage) : flush(passage, site));
        return await finish(passage, tenure, attempt, await judgeOtherContexts(performance, watches));
      } catch (error) {
        await discardStage(passage, tenure, stage);
        const isUndone = performance && (await undo(performance, taken).catch(() => false));
        if (isUndone || (stage && !(error instanceof Halt))) reportRollback(passage);
        throw error instanceof WriteFailed ? new Halt("failed", error.message) : error;
      }
    }),
  );
}

/** G1: whatever this write can make visible loses its signal, on disk, before the first statement. */
function begin(
  passage: SurveyedPassage,
  { lease }: Tenure,
  without: readonly SensorPlan[],
  stage: Stage | undefined,
): Promise<[Attempt, Journal?]> {
  const { gate, plan } = passage;
  return decide(gate.store, async (sql): Promise<Halt | [Attempt, Journal?]> => {
    const lost = await lostLease(sql, lease);
    if (lost) return lost;
    const foreign = await foreignSignal(sql, gate, [plan]);
    if (foreign) return new Halt("blocked", foreign);
    const excused = new Set(without);
    const awaited = plan.sensors.filter((sensor) => !excused.has(sensor));
    const { upstream, missing } = await poke(sql, gate, awaited);
    if (missing.length > 0) return new Halt("blocked", describeMissing(missing));

    const staged = stagedTables(passage);
    const changing = writtenTables(plan).filter((written) => !staged.includes(written));
    const start = async (sql: Sql): Promise<Attempt> => {
      const watched = await revokeBeforeChange(sql, passage, changing, upstream);
      return beginAttempt(sql, passage, { phase: "writing", upstream: watched, stage });
    };
    return stage ? [await start(sql)] : journalled(sql, start);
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
  await passage.gate.store.write((sql) => revokeBeforeChange(sql, passage, stagedTables(passage), []));
  throw new Halt("errored", "the SQL ended the transaction that was to hold it back, so live data may have changed");
}

/** G11. Settles the signals of contexts whose changes are visible, and returns what must wait for the publish. */
async function judgeOtherContexts(
  { passage, tenure, stage }: Performance,
  watches: ReadonlyMap<WrittenTable, PartitionWatch>,
): Promise<Settlement[]> {
  const { gate, plan } = passage;
  const strays = watches.get(plan)?.outcome().strays ?? 0;
  if (strays > 0 && stage) throw strayRows(strays);
  const staged = stagedTables(passage);
  const waiting: Settlement[] = [];
  for (const [written, watch] of watches) {
    const settlements: Settlement[] = [];
    for (const fate of watch.outcome().fates) {
      const { failure, ...settlement } = await settlementOf(passage, tenure, written, fate, stage);
      if (failure?.failsRun && stage)
        throw new WriteFailed(`it would spoil ${describeKey(failure)}: ${failure.reason}`);
      if (failure) gate.report(failure);
      settlements.push(settlement);
    }
    const lost = settlements.filter(({ action, results }) => action !== "renew" && !results);
    if (lost.length > 0) gate.emit({ type: "notice", key: signalKeyOf(plan), message: describeLosses(lost) });
    if (staged.includes(written)) waiting.push(...settlements);
    else if (watch.hasSetAside) {
      await decide(
        gate.store,
        async (sql) => (await lostLease(sql, tenure.lease)) ?? settle(sql, written.table, settlements),
      );
    }
  }
  if (strays > 0) throw strayRows(strays);
  return waiting;
}

function describeLosses(lost: readonly Settlement[]): string {
  const named = lost.slice(0, 3).map(describeKey).join(", ");
  const more = lost.length > 3 ? ` and ${lost.length - 3} more` : "";
  return `Its write changes other rows, and so takes the ${lost.length > 1 ? "signals" : "signal"} of ${named}${more}.`;
}

function finish(
  passage: Passage,
  { lease }: Tenure,
  attempt: Attempt,
  waiting: readonly Settlement[],
): Promise<Attempt> {
  return decide(
    passage.gate.store,
    async (sql) => {
      const current = (await lostLease(sql, lease)) ?? (await stillCurrent(sql, attempt));
      if (current instanceof Halt) return current;
      if (!current.stage) return markVisible(sql, passage, current);
      return advance(sql, { ...current, stage: withSettlements(current.stage, waiting) }, "staged");
    },
    { flush: false },
  );
}

/** G12: a write that is known to be rolled back whole gives back the signals that it took. Says whether it was. */
async function undo({ passage, tenure, script }: Performance, taken: Journal | undefined): Promise<boolean> {
  const site = siteAfterFailure(passage, tenure);
  // A session that is lost has its transaction rolled back by the server.
  await site.session.reset().catch(() => undefined);
  if (!(await script?.recover(site)) || !taken) {
    await recoverSetAside(passage, tenure, site);
    return false;
  }
  await decide(passage.gate.store, async (sql) => {
    const lost = await lostLease(sql, tenure.lease);
    if (lost) return lost;
    await giveBack(sql, taken);
    for (const { table } of writtenTables(passage.plan)) await settle(sql, table, []);
    return undefined;
  });
  return true;
}
