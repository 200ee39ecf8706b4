import { describeDatabase, isSameDatabase, type DatabaseIdentity } from "./connection";
import { contextKey, describeContext, isPartitioned, type ExecutionContext } from "./context";

export interface SignalKey {
  readonly table: string;
  readonly context: ExecutionContext;
}

export type CascadePolicy = "notify" | "cascade";

export interface Signal extends SignalKey {
  /** The stored `updated_at`, which tells one signal from the next. */
  readonly version: string;
  /** Milliseconds since the epoch. */
  readonly emittedAt: number;
  readonly summary: string;
  /** Absent when Python or a person set the signal without saying. */
  readonly database?: DatabaseIdentity;
  /** Present when a person set it. */
  readonly manual?: { readonly by: string; readonly reason?: string };
}

/** Why a signal that still stands may no longer describe current data. */
export type Staleness =
  | { readonly cause: "upstream-revoked" | "upstream-replaced" | "upstream-stale"; readonly upstream: SignalKey }
  | { readonly cause: "too-old"; readonly maxAgeSeconds: number };

export interface CheckResult {
  readonly name: string;
  readonly outcome: "passed" | "warned" | "failed" | "errored";
  readonly details: string;
  readonly executedAt: number;
}

export type TableStatus =
  "passed" | "failed" | "errored" | "blocked" | "cancelled" | "skipped" | "unsignalled" | "planned";

/** All that the store knows about one table in one context. */
export interface SignalState extends SignalKey {
  readonly signal?: Signal;
  readonly staleness?: Staleness;
  readonly checks: readonly CheckResult[];
  /** How the last run or audit ended. */
  readonly lastRun?: { readonly status: TableStatus; readonly endedAt: number };
  /** Some process holds the table's lease for this context. */
  readonly running: boolean;
}

export interface HistoryEntry extends SignalKey {
  readonly at: number;
  readonly event: "signalled" | "set" | "revoked" | TableStatus;
  readonly details: string;
}

export function signalId({ table, context }: SignalKey): string {
  return `${table}\n${contextKey(context)}`;
}

/** "fct_sales [ds=2026-01-01]" */
export function describeKey({ table, context }: SignalKey): string {
  return isPartitioned(context) ? `${table} [${describeContext(context)}]` : table;
}

export function isTooOld(signal: Signal, maxAgeSeconds: number | undefined): boolean {
  return maxAgeSeconds !== undefined && Date.now() - signal.emittedAt > maxAgeSeconds * 1000;
}

/** What a sensor asks of a signal on a project table. */
export interface Demands {
  readonly database?: DatabaseIdentity;
  readonly maxAgeSeconds?: number;
}

/** Why a signal that stands satisfies no sensor. */
export function unmetDemand(signal: Signal, { database, maxAgeSeconds }: Demands): string | undefined {
  if (database && signal.database && !isSameDatabase(database, signal.database)) {
    return `it was recorded for another database, ${describeDatabase(signal.database)}`;
  }
  const isOld = maxAgeSeconds !== undefined && isTooOld(signal, maxAgeSeconds);
  return isOld ? describeStaleness({ cause: "too-old", maxAgeSeconds }) : undefined;
}

export function describeStaleness(staleness: Staleness): string {
  if (staleness.cause === "too-old") return "it is older than the table's max_age";
  const happened = {
    "upstream-revoked": "was revoked",
    "upstream-replaced": "was replaced",
    "upstream-stale": "is stale",
  };
  return `the signal of ${describeKey(staleness.upstream)} ${happened[staleness.cause]}`;
}
