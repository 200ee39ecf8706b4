import type { SensorPlan } from "../model/plan";
import { EngineError } from "../model/session";
import type { Attempt } from "../signals/attempts";
import type { Sql } from "../signals/database";
import { ownStaleness } from "../signals/staleness";
import { writesBehind } from "../signals/writes";
import { beginAttempt } from "./attempt";
import { foreignSignal } from "./foreign-signals";
import { lookForRows, reportFailedRows, requireLoadedRows, type RowsFound } from "./found-rows";
import { decide, Halt } from "./halt";
import type { Passage } from "./passage";
import { check } from "./steps/check";
import { signal } from "./steps/signal";
import { unsignalled } from "./steps/wait";
import { signalKeyOf } from "./task-log";
import { holdingTable, withSession, type Tenure } from "./tenure";
import { patience } from "./time";
import { poke } from "./upstream";
import { auditCondition, unvouchable } from "./vouching";
import { reviewObstacles } from "./wide-reads";

/** `audit`: checks the data as it is. A failure revokes, and a pass gives a signal only where a run would have. */
export async function audit(passage: Passage): Promise<void> {
  const { gate, plan } = passage;
  // A table whose last check was taken out still needs its signal renewed.
  const causes = plan.checks.length > 0 ? [] : await gate.store.read((sql) => ownStaleness(sql, plan, plan));
  if (!causes.some(({ cause }) => cause === "checks-changed")) requireChecks(passage);
  await reviewObstacles(gate, plan.sensors);
  await holdingTable(passage, async (tenure) => {
    const rows = await lookForRows(passage, tenure);
    const attempt = await checkUnwritten(passage, tenure, rows);
    await signal(passage, tenure, attempt, (sql) => auditCondition(sql, passage, attempt, rows));
  });
}

/** `audit --no-record`: only the verdicts, with no lock, lease or change to the store. */
export async function auditUnrecorded(passage: Passage): Promise<void> {
  requireChecks(passage);
  const { signal } = passage.gate;
  const objection = await withSession(passage, (session) => check(passage, { session, signal }, undefined));
  if (objection) throw objection;
}

/** A run of a table that something else loads. A pass renews the signal, since the loader may have been at work. */
export function auditLoaded(passage: Passage, without: readonly SensorPlan[]): Promise<void> {
  return whilePolling(passage, () =>
    holdingTable(passage, async (tenure) => {
      const rows = await lookForRows(passage, tenure);
      const attempt = await checkUnwritten(passage, tenure, rows);
      await requireLoadedRows(passage, rows);
      if (without.length > 0) throw unsignalled(without);
      await signalLoaded(passage, tenure, attempt);
    }),
  );
}

/** Under `poll`, repeats the work until the data has come. */
export async function whilePolling(passage: Passage, work: () => Promise<void>): Promise<void> {
  const { gate, plan, tasks } = passage;
  const timeoutSeconds = plan.sensorTimeoutSeconds;
  const pause = patience(timeoutSeconds, plan.pokeIntervalSeconds, gate.signal);
  for (let tries = 0; ; tries++) {
    try {
      return await work();
    } catch (error) {
      // A late loader may not even have created the table, so an error in a check is worth another try too.
      const isByChecks =
        error instanceof Halt ? error.status === "failed" || error.status === "errored" : error instanceof EngineError;
      if (!plan.poll || !isByChecks) throw error;
      if (tries === 0)
        gate.emit({ type: "waiting", key: signalKeyOf(plan), awaited: { kind: "data" }, timeoutSeconds });
      if (!(await pause())) throw error;
      for (const { taskId } of plan.checks) tasks.forget(taskId);
    }
  }
}

export async function signalLoaded(passage: Passage, tenure: Tenure, attempt: Attempt): Promise<void> {
  const { plan } = passage;
  // With no check to trip over it, a table that does not exist would get a signal.
  if (plan.checks.length === 0) await tenure.session.columns(plan.sqlName, { signal: tenure.signal });
  await signal(passage, tenure, attempt, async (sql) =>
    unvouchable(sql, passage, attempt, await writesBehind(sql, plan)),
  );
}

/** Starts an attempt that writes nothing, on the upstream signals that stand now. */
export async function beginAudit(sql: Sql, passage: Passage): Promise<Attempt | Halt> {
  const { gate, plan } = passage;
  const foreign = await foreignSignal(sql, gate, [plan]);
  if (foreign) return new Halt("blocked", foreign);
  const { upstream } = await poke(sql, gate, plan.sensors);
  return beginAttempt(sql, passage, { phase: "auditing", upstream });
}

function requireChecks({ plan }: Passage): void {
  if (plan.checks.length === 0) throw new Halt("skipped", "it has no checks");
}

async function checkUnwritten(passage: Passage, tenure: Tenure, rows: RowsFound): Promise<Attempt> {
  const attempt = await decide(passage.gate.store, (sql) => beginAudit(sql, passage));
  const objection = await check(passage, tenure, attempt);
  if (!objection) return attempt;
  await reportFailedRows(passage, rows, objection);
  throw objection;
}
