import { includes, isPartitioned } from "../model/context";
import type { SensorPlan, TablePlan } from "../model/plan";
import { EngineError } from "../model/session";
import { describeKey, signalId } from "../model/signal";
import type { Attempt } from "../signals/attempts";
import { changesSince } from "../signals/changes";
import type { Sql } from "../signals/database";
import { revoke } from "../signals/revocation";
import { findSignal, keyOf, stored } from "../signals/signal-rows";
import { ownStaleness } from "../signals/staleness";
import { withdrawalsOf } from "../signals/withdrawals";
import { wasEverWritten, writesBehind, type RecordedWrite, type Write } from "../signals/writes";
import { beginAttempt } from "./attempt";
import { hasRows, isFound } from "./context-rows";
import { isProvenByChecks } from "./deleted-tables";
import { foreignSignal } from "./foreign-signals";
import { decide, Halt } from "./halt";
import type { Passage } from "./passage";
import { check, type Checker } from "./steps/check";
import { signal } from "./steps/signal";
import { unsignalled } from "./steps/wait";
import { signalKeyOf } from "./task-log";
import { holdingTable, withSession, type Tenure } from "./tenure";
import { patience } from "./time";
import { describeMissing, objectionTo, poke } from "./upstream";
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
    const attempt = await checkUnwritten(passage, tenure);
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
      const attempt = await checkUnwritten(passage, tenure);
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

/** A rejection is kept for later, since a check's error says more. */
export type RowsFound = boolean | { readonly error: unknown };

/** G13. It comes before the checks, which must not pass on no rows and then vouch for rows that came after them. */
export async function lookForRows({ plan }: Passage, { session, signal }: Checker): Promise<RowsFound> {
  if (plan.isLoaded && plan.allowsEmpty) return true;
  try {
    return await hasRows(session, plan, signal);
  } catch (error) {
    // An entry whose checks are all about other tables need not be a table itself.
    const isOnlyName = plan.checks.length > 0 && !plan.partition && !isProvenByChecks(plan);
    return isOnlyName && !(await isFound(session, plan.sqlName, signal)) ? true : { error };
  }
}

export async function requireLoadedRows(passage: Passage, rows: RowsFound): Promise<void> {
  if (rows !== true) throw rows === false ? await withoutRows(passage) : rows.error;
}

/** Rows that have gone take their signal along. */
export async function withoutRows({ gate, plan }: Passage): Promise<Halt> {
  await gate.store.write(async (sql) => (await findSignal(sql, plan)) && revoke(sql, stored(plan), "it has no rows"));
  return new Halt(
    "failed",
    `it has no rows${plan.partition ? " in its partition" : ""}; set "allow_empty" if that can be right`,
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

async function checkUnwritten(passage: Passage, tenure: Tenure): Promise<Attempt> {
  const attempt = await decide(passage.gate.store, (sql) => beginAudit(sql, passage));
  const objection = await check(passage, tenure, attempt);
  if (objection) throw objection;
  return attempt;
}

/** Checks can pass on half a write, or on data whose upstream has no signal. */
async function unvouchable(
  sql: Sql,
  { gate, plan }: Passage,
  attempt: Attempt,
  writes: readonly Write[],
): Promise<Halt | undefined> {
  const standing = new Set(attempt.upstream.map((one) => (one.coverage ? one.table : signalId(one))));
  const lacking = plan.sensors.filter(
    (sensor) =>
      (!sensor.optional && !standing.has(signalId(sensor))) || (sensor.wideRead && !standing.has(sensor.table)),
  );
  if (lacking.length === 0) return unfinishedWrite(writes);
  const { missing } = await poke(sql, gate, lacking);
  return new Halt("blocked", describeMissing(missing.length > 0 ? missing : lacking.map((sensor) => ({ sensor }))));
}

export function unfinishedWrite(writes: readonly Write[]): Halt | undefined {
  const isWhole = writes.every(({ finished }) => finished);
  return isWhole ? undefined : new Halt("blocked", "its last write did not finish");
}

async function auditCondition(
  sql: Sql,
  passage: Passage,
  attempt: Attempt,
  rows: RowsFound,
): Promise<Halt | "keep" | undefined> {
  const { gate, plan } = passage;
  const found = await findSignal(sql, plan);
  const standing = found && !objectionTo(found, { connectionId: plan.connectionId }, gate) ? found : undefined;
  // With no fingerprints to compare, only a change upstream counts.
  if (standing && (await ownStaleness(sql, plan, {})).length === 0) return "keep";

  const writes = await writesBehind(sql, plan);
  const halt = (await unvouchable(sql, passage, attempt, writes)) ?? (await outdatedWrite(sql, attempt, writes[0]));
  return halt ?? (standing ? "keep" : await nothingToVouchFor(sql, plan, writes, rows));
}

async function outdatedWrite(sql: Sql, { upstream }: Attempt, last: Write | undefined): Promise<Halt | undefined> {
  if (!last) return undefined;
  const used = new Map(last.upstream.filter(({ coverage }) => !coverage).map((one) => [signalId(one), one.version]));
  const unused = upstream.find((one) => !one.coverage && used.get(signalId(one)) !== one.version);
  if (unused) return new Halt("blocked", `its last write did not use the present signal of ${describeKey(unused)}`);
  for (const { table, coverage, version } of last.upstream) {
    const [change] = coverage ? await changesSince(sql, table, coverage, version) : [];
    if (change) return new Halt("blocked", `its last write came before a change of ${describeKey(keyOf(change))}`);
  }
  return undefined;
}

/** G13: checks pass on a context that has no rows, and cannot see why a person took a signal back. */
async function nothingToVouchFor(
  sql: Sql,
  plan: TablePlan,
  writes: readonly RecordedWrite[],
  rows: RowsFound,
): Promise<Halt | undefined> {
  const { context, partition, isLoaded } = plan;
  if (isLoaded) return rows === true ? undefined : new Halt("blocked", "it has no rows");
  const whole = writes.find((write) => includes(write.context, context));
  const isRevoked = (await withdrawalsOf(sql, plan)).some(
    (withdrawal) =>
      withdrawal.ordinal > (whole?.ordinal ?? 0) &&
      !writes.some((write) => write.ordinal > withdrawal.ordinal && includes(write.context, keyOf(withdrawal).context)),
  );
  if (isRevoked) return new Halt("blocked", "its signal was revoked by hand; run it again, or set its signal");
  // A write of the whole table says nothing of one partition.
  if (writes.some((write) => isPartitioned(write.context) || !isPartitioned(context) || !partition)) return undefined;
  // With no partition, the rows may all be those of the contexts that have been written.
  const areOthers = !partition && isPartitioned(context) && (await wasEverWritten(sql, plan.table));
  return rows === true && !areOthers ? undefined : new Halt("blocked", "it has neither rows nor a finished write");
}
