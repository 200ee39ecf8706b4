import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Sqlite from "better-sqlite3";
import { requireRecentNode } from "./node-version";
import type { StoreAccess, StoreDriver } from "../../../model/store-driver";
import { onConflict } from "../../../wire/on-conflict";

/** How long another process may keep the store locked before we give up. */
const LOCKED_SECONDS = 10;

/** For reading, a file that does not exist yet stands for an empty store. */
export async function connectStore(file: string, access: StoreAccess): Promise<StoreDriver> {
  const database = await open(file, access);
  const statements = new Map<string, Sqlite.Statement>();
  const prepared = (sql: string): Sqlite.Statement => {
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    return statements.get(sql)!;
  };
  const promised = <T>(work: () => T): Promise<T> => new Promise((resolve) => resolve(work()));

  let isFlushing: boolean | undefined;
  /** WAL defaults to NORMAL, under which a power cut could bring a revoked signal back. */
  function setFlushing(flush: boolean): void {
    if (flush !== isFlushing) database.exec(`PRAGMA synchronous = ${flush ? "FULL" : "NORMAL"}`);
    isFlushing = flush;
  }

  return {
    columnTypes: {
      name: "TEXT",
      context: "TEXT",
      text: "TEXT",
      integer: "INTEGER",
      milliseconds: "INTEGER",
      serial: "INTEGER PRIMARY KEY",
    },
    lockRows: "",
    all: <Row>(sql: string, parameters = []) => promised(() => prepared(sql).all(...parameters) as Row[]),
    run: (sql, parameters = []) => promised(() => void prepared(sql).run(...parameters)),
    onConflict,
    transaction: (kind, work, { flush = true } = {}) =>
      whenUnlocked(async () => {
        if (kind !== "read") setFlushing(flush);
        prepared(kind === "read" ? "BEGIN" : "BEGIN IMMEDIATE").run();
        try {
          const result = await work();
          prepared("COMMIT").run();
          return result;
        } finally {
          if (database.inTransaction) prepared("ROLLBACK").run();
        }
      }),
    tableNames: () =>
      promised(() => prepared("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all() as string[]),
    now: () => Promise.resolve(Date.now()),
    prepareForWriting: () => whenUnlocked(() => void database.pragma("journal_mode = WAL")),
    fingerprint: () => [file, `${file}-wal`].map(fileStamp).join(),
    close: () => promised(() => void database.close()),
  };
}

async function open(file: string, access: StoreAccess): Promise<Sqlite.Database> {
  requireRecentNode();
  const { default: Database } = await import("better-sqlite3");
  if (file === ":memory:" || (access === "read" && !fs.existsSync(file))) return new Database(":memory:");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // SQLite's own waiting would block the event loop, and with it the editor, heartbeats and Ctrl-C.
  const database = new Database(file, { timeout: 0 });
  // On macOS a plain fsync leaves the data in the drive's cache.
  return database.exec("PRAGMA fullfsync = ON");
}

async function whenUnlocked<T>(work: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + LOCKED_SECONDS * 1000;
  for (let pause = 1; ; pause = Math.min(pause * 2, 50)) {
    try {
      return await work();
    } catch (error) {
      if (!String((error as { code?: unknown }).code).startsWith("SQLITE_BUSY")) throw error;
      if (Date.now() > deadline) {
        throw new Error(`another process has kept it locked for ${LOCKED_SECONDS} seconds`, { cause: error });
      }
      await sleep(pause);
    }
  }
}

function fileStamp(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  // Merely opening a store makes an empty log.
  return stats?.size ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : "";
}
