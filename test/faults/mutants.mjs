const NO_LOCK = [
  "gate/tenure.ts",
  "if (!(await session.tryLock(locks))) return undefined;",
  "await session.tryLock(locks);",
];
const NO_LEASE = ["signals/leases.ts", "?.holder !== lease.holder) return false", "?.holder === null) return false"];
const NO_ATTEMPT = ["gate/attempt.ts", "current?.id === attempt.id ? current :", "true ? (current ?? attempt) :"];
const NO_RECORDED_CHECKS = ["gate/steps/signal.ts", "(await recordedObjection(sql, plan, current)) ??", ""];

/**
 * Gates with a protection taken out, each as edits of [file under src, text, replacement].
 * `failsTest` is a file of test/gate and a part of the name of a test in it that must fail.
 * `shownBy` is a backend and a fault with which the harness must find wrong data.
 */
export const MUTANTS = {
  "G1-no-revoke": {
    edits: [["signals/writes.ts", "await removeSignal(sql, row,", "void (sql, row,"]],
    failsTest: ["invariants", "the old signal is gone by the time the write runs"],
    shownBy: ["passthrough", "kill -9"],
  },
  "G1-no-revoke-at-publish": {
    edits: [
      ["gate/steps/publish.ts", "await revokeBeforeChange(sql, passage, [plan], current.upstream)", "current.upstream"],
    ],
    failsTest: ["invariants", "a staged write takes the old signal"],
  },
  "G2-open-transaction": {
    edits: [["gate/steps/write.ts", "if (await session.inTransaction()) {", "if (false) {"]],
    failsTest: ["invariants", "ends inside a transaction"],
  },
  "G2-no-reset": {
    edits: [["gate/steps/write.ts", "  await session.reset();", ""]],
    failsTest: ["invariants", "checks see the table that a reader would"],
  },
  "G2-checks-ignored": {
    edits: [
      ["gate/gate.ts", "if (found && forbidsPublishing(passage, found)) throw found;\n    return found;", ""],
      NO_RECORDED_CHECKS,
    ],
    failsTest: ["invariants", "does not survive a rerun that fails"],
    shownBy: ["passthrough", "competing run"],
  },
  "G2-failure-published": {
    edits: [["gate/steps/publish.ts", ' || plan.onFailure === "stop"', ""]],
    shownBy: ["swap", "dropped connection"],
  },
  "G3-any-result": {
    edits: [["gate/steps/check.ts", "attemptId === attempt.id", "true"]],
    failsTest: ["invariants", "a pass that another attempt recorded"],
  },
  "G3-any-attempt": { edits: [NO_ATTEMPT], failsTest: ["invariants", "an attempt that another has replaced"] },
  "G4-no-lock": { edits: [NO_LOCK], failsTest: ["crash", "a dead client's statement"] },
  "G4-no-lease": { edits: [NO_LEASE], failsTest: ["invariants", "lost its lease cannot signal"] },
  "G4-lease-always-free": {
    edits: [["signals/leases.ts", "!earlier.every(isFree)", "false"]],
    failsTest: ["invariants", "a lease that was taken on another database"],
  },
  "G4-many-writers": {
    edits: [NO_LOCK, NO_LEASE, NO_ATTEMPT, ["gate/tenure.ts", "!(await session.holdsLocks()) &&", "false &&"]],
    shownBy: ["passthrough", "competing run"],
  },
  "G5-not-at-signal": {
    edits: [["gate/steps/signal.ts", "(await lostUpstream(sql, current.upstream)) ??", ""]],
    failsTest: ["invariants", "meanwhile blocks the table"],
    shownBy: ["passthrough", "competing run"],
  },
  "G5-not-at-publish": {
    edits: [["gate/steps/publish.ts", "await lostUpstream(sql, current.upstream)", "undefined"]],
    failsTest: ["invariants", "is not published once its upstream signal has gone"],
  },
  "G6-audit-of-half-a-write": {
    edits: [["gate/vouching.ts", "every(({ finished }) => finished)", "every(() => true)"]],
    failsTest: ["audit", "does not vouch for half a write"],
  },
  "G6-dead-lease-kept": {
    edits: [["signals/leases.ts", "(lease.engineLocked && row.database_id === database_id)", "false"]],
    failsTest: ["invariants", "a dead run's lease"],
  },
  "G7-comments-stripped": {
    edits: [["gate/operation.ts", "execute(statement.sql,", 'execute(statement.sql.replace(/\\/\\*.*?\\*\\//g, ""),']],
    failsTest: ["invariants", "G7"],
  },
  "G8-error-stored": {
    edits: [["gate/steps/check.ts", 'ending.details ?? "errored"', "ending.details ?? ending.error"]],
    failsTest: ["invariants", "G8"],
  },
  "G13-no-fingerprint": {
    edits: [["signals/staleness.ts", "then !== now[part]", "false"]],
    failsTest: ["staleness", "of the SQL makes its signals"],
  },
  "G13-audit-takes-todays-sql": {
    edits: [
      [
        "gate/steps/signal.ts",
        "written.find((one) => one !== plan.fingerprints.sql) ?? written[0]",
        "plan.fingerprints.sql",
      ],
    ],
    failsTest: ["staleness", "stays in the signal that an audit gives back"],
  },
  "G13-audit-of-nothing": {
    edits: [["gate/vouching.ts", "await nothingToVouchFor(sql, plan, writes, rows)", "undefined"]],
    failsTest: ["staleness", "to a day that was rolled back"],
  },
  "G13-dropped-table-skipped": {
    edits: [["gate/deleted-tables.ts", "if (isDeleted) await", "if (false) await"]],
    failsTest: ["staleness", "runs every day of a dropped table"],
  },
  "G14-never-blocked": {
    edits: [["gate/upstream.ts", "await obstacleTo(sql, sensor)", "undefined"]],
    failsTest: ["staleness", "is blocked by a day that failed"],
  },
  "G14-never-stale": {
    edits: [["signals/revocation.ts", 'if (reach !== "none") await noteChange', "if (false) await noteChange"]],
    failsTest: ["staleness", "when an old day is backfilled"],
  },
  "G14-stale-days-ignored": {
    edits: [["signals/staleness.ts", "else inherit(source, reach);", ""]],
    failsTest: ["staleness", "of the SQL makes its signals"],
  },
  "G14-failed-rows-unreported": {
    edits: [["gate/found-rows.ts", "rows !== true || objection", "true || objection"]],
    failsTest: ["staleness", "took in without a signal"],
  },
};
