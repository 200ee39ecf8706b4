import type { Session } from "./session";

export type Parameter = string | number | null;

/** What one database must offer to hold the store. Calls never overlap. */
export interface StoreDriver {
  readonly columnTypes: ColumnTypes;
  /** Ends a SELECT that must lock its rows against writers other than us, such as Python. */
  readonly lockRows: string;
  /** `?` marks a parameter. Integers come back as numbers. */
  all<Row>(sql: string, parameters?: readonly Parameter[]): Promise<Row[]>;
  run(sql: string, parameters?: readonly Parameter[]): Promise<void>;
  /** What follows an INSERT so that it overwrites `columns` in a row with the same `key`. */
  onConflict(key: readonly string[], columns: readonly string[]): string;
  /**
   * Runs `work` in one transaction, again from its start if the database asks for a retry. A `read` sees one snapshot.
   * A `write` or `create` excludes every other, sees all that those committed, and is on disk when it resolves.
   */
  transaction<T>(kind: "read" | "write" | "create", work: () => Promise<T>, options?: WriteOptions): Promise<T>;
  /** The store's lasting tables; temporary ones do not count. */
  tableNames(): Promise<string[]>;
  /** Milliseconds since the epoch, by the clock that all users of this store share. */
  now(): Promise<number>;
  /** Called once the format is known to be ours to write. */
  prepareForWriting(): Promise<void>;
  /** Changes when the store's files do. A server has none. */
  fingerprint(): string;
  close(): Promise<void>;
}

export interface WriteOptions {
  /**
   * False lets a write reach the disk only with the next one. That is for bookkeeping whose loss in a power cut can at
   * worst withhold a signal, and never for a revoke.
   */
  readonly flush?: boolean;
}

export interface ColumnTypes {
  /** Text that is part of a key and compares byte for byte: a table's or a check's name. */
  readonly name: string;
  /** The same, for a context. */
  readonly context: string;
  readonly text: string;
  readonly integer: string;
  /** 64 bits. */
  readonly milliseconds: string;
  /** A primary key that counts up by itself. */
  readonly serial: string;
}

export type StoreAccess = "read" | "write";

/** How long another process may keep the store locked before we give up. */
export const LOCKED_SECONDS = 20;
/** When the server throws out a client that has stalled inside a transaction, and so keeps all others waiting. */
export const STALLED_SECONDS = 15;

type Kind = Parameters<StoreDriver["transaction"]>[0];

/** The SQL in which servers differ as a store. */
export interface StoreServer extends Pick<StoreDriver, "columnTypes" | "onConflict"> {
  /** Pins what the server's own configuration could change. */
  readonly setUp: readonly string[];
  readonly begin: Readonly<Record<Kind, readonly string[]>>;
  /** Runs after a `create`, whether that committed or not. */
  readonly afterCreate?: string;
  readonly tableNames: string;
  readonly now: string;
}

export type DescribeServer = (session: Session) => Promise<StoreServer>;
