import { contextKey } from "../model/context";
import type { Task } from "../model/event";
import { currentAttempt, type Attempt } from "../signals/attempts";
import { clearResults } from "../signals/check-results";
import type { Sql } from "../signals/database";
import { stored } from "../signals/signal-rows";
import { writesBehind } from "../signals/writes";
import { beginAudit, signalLoaded, whilePolling } from "./audit";
import { lookForRows, reportFailedRows, requireLoadedRows, withoutRows } from "./found-rows";
import { checkAndPublish } from "./gate";
import { decide, Halt } from "./halt";
import type { Passage } from "./passage";
import { check, recordedObjection } from "./steps/check";
import { publish } from "./steps/publish";
import { signal } from "./steps/signal";
import { wait } from "./steps/wait";
import { write } from "./steps/write";
import { holdingForWrite, holdingTable, withSession } from "./tenure";
import { patience } from "./time";
import { unfinishedWrite } from "./vouching";
import { discardStage, reportRollback } from "./write/stage";

/** One step of the gate in a process of its own. All that it knows of the steps before, it has from the store. */
export async function runSingleTask(passage: Passage, { id, step }: Task): Promise<void> {
  const sensors = passage.plan.sensors.filter(({ taskId }) => taskId === id);
  switch (step) {
    case "wait":
      return void (await wait(passage, sensors));
    case "write":
      return writeTask(passage);
    case "check":
      return checkTask(passage, id);
    case "publish":
      return publishTask(passage, id);
    case "signal":
      // With no check task before it, this one does the polling.
      return passage.plan.checks.length === 0
        ? whilePolling(passage, () => signalTask(passage, id))
        : signalTask(passage, id);
  }
}

/** Leaves a stage alone once another attempt has taken this one's place. */
export function rollBack(passage: Passage): Promise<void> {
  const { gate, plan } = passage;
  return holdingTable(passage, async (tenure) => {
    const attempt = await gate.store.read((sql) => currentAttempt(sql, plan.table));
    if (attempt?.runId !== gate.runId || attempt.phase !== "staged") return;
    await discardStage(passage, tenure, attempt.stage);
    reportRollback(passage);
  });
}

function writeTask(passage: Passage): Promise<void> {
  return holdingForWrite(passage, async (passage, tenure) => {
    const attempt = await write(passage, tenure);
    if (passage.plan.write!.isolation?.backend.needsOneSession) await checkAndPublish(passage, tenure, attempt);
  });
}

/** Takes no lock and no lease, so that the checks of one attempt can run side by side. */
async function checkTask(passage: Passage, id: string): Promise<void> {
  const { gate, plan } = passage;
  const checks = plan.checks.filter(({ taskId }) => taskId === id);
  const pause = patience(plan.poll ? plan.sensorTimeoutSeconds : 0, plan.pokeIntervalSeconds, gate.signal);
  for (;;) {
    const attempt = await decide(gate.store, (sql) => resume(sql, passage));
    const objection = await withSession(passage, async (session) => {
      const checker = { ...gate, session };
      const rows = plan.isLoaded ? await lookForRows(passage, checker) : undefined;
      const found = await check(passage, checker, attempt, checks);
      if (found && rows) await reportFailedRows(passage, rows, found);
      if (found || rows !== false) return found;
      // A pass on no rows must not count once they have come.
      await gate.store.write((sql) => clearResults(sql, stored(plan)));
      return withoutRows(passage);
    });
    if (!objection) return;
    if (!(await pause())) throw objection;
    passage.tasks.forget(id);
  }
}

function publishTask(passage: Passage, id: string): Promise<void> {
  return holdingTable(passage, async (tenure) => {
    const attempt = await decide(passage.gate.store, (sql) => resume(sql, passage));
    if (attempt.phase === "staged") await publish(passage, tenure, attempt);
    else passage.tasks.end(id, { status: "passed", details: "already published" });
  });
}

function signalTask(passage: Passage, id: string): Promise<void> {
  const { gate, plan, tasks } = passage;
  return holdingTable(passage, async (tenure) => {
    const attempt = await decide(gate.store, (sql) => resume(sql, passage));
    if (attempt.phase !== "signalled") {
      if (plan.write) return signal(passage, tenure, attempt);
      await requireLoadedRows(passage, await lookForRows(passage, tenure));
      return signalLoaded(passage, tenure, attempt);
    }

    // A retry must not bring back a signal that was revoked since.
    if (await gate.store.find(plan)) return tasks.end(id, { status: "passed", details: "already signalled" });
    const objection = await gate.store.read((sql) => recordedObjection(sql, plan, attempt));
    throw objection ?? new Halt("blocked", "its signal was revoked after this run gave it");
  });
}

/** G3: this run's attempt, if it is still the table's current one and its write is complete. */
async function resume(sql: Sql, passage: Passage): Promise<Attempt | Halt> {
  const { gate, plan } = passage;
  const attempt = await currentAttempt(sql, plan.table);
  const isOurs = attempt?.runId === gate.runId && contextKey(attempt.context) === contextKey(plan.context);
  if (!plan.write) return isOurs ? attempt : beginUnwritten(sql, passage);

  if (!isOurs) return new Halt("blocked", "this run has not written the table, or another has written it since");
  const isIncomplete =
    attempt.phase === "writing" ||
    attempt.phase === "publishing" ||
    (attempt.phase === "staged" && plan.write.isolation?.backend.needsOneSession);
  return isIncomplete ? new Halt("blocked", "its write did not finish; run the write task again") : attempt;
}

/** With no write task, the first task to come starts the attempt. */
async function beginUnwritten(sql: Sql, passage: Passage): Promise<Attempt | Halt> {
  return unfinishedWrite(await writesBehind(sql, passage.plan)) ?? beginAudit(sql, passage);
}
