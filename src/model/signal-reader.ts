import type { DatabaseIdentity } from "./connection";
import type { ExecutionContext } from "./context";
import type { HistoryEntry, Signal, SignalKey, SignalState, Staleness } from "./signal";

export interface Page {
  readonly limit: number;
  readonly offset?: number;
}

/** A table's `max_age` in seconds, which the project knows and the store does not. */
export type MaxAges = (table: string) => number | undefined;

export interface ListedSignal extends Signal {
  readonly staleness?: Staleness;
}

/** The store, for those who only look. */
export interface SignalReader {
  /** A connection's database as signals in this store record it, and as it must be compared with them. */
  identify(database: DatabaseIdentity): DatabaseIdentity;
  find(key: SignalKey): Promise<Signal | undefined>;
  state(key: SignalKey, maxAges?: MaxAges): Promise<SignalState>;
  /** Standing signals, by table and then context. `context` keeps those that have all of its pairs. */
  list(filter: { table?: string; context?: ExecutionContext }, maxAges?: MaxAges): Promise<ListedSignal[]>;
  /** Every table that has a signal, a check result or a run, sorted. */
  tables(): Promise<string[]>;
  /** A table's contexts, with or without a signal, latest first. `containing` filters on the context's text. */
  contexts(table: string, page: Page & { containing?: string }, maxAges?: MaxAges): Promise<SignalState[]>;
  /** Newest first. */
  history(table: string, filter: Page & { context?: ExecutionContext }): Promise<HistoryEntry[]>;
  /** The other signals that revoking this one would revoke. */
  cascadeOf(key: SignalKey): Promise<SignalKey[]>;
  /** Differs from its last value when another process has written. Cheap enough to poll. */
  revision(): Promise<string>;
  close(): Promise<void>;
}
