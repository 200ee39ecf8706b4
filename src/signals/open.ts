import path from "node:path";
import type { StoreLocation } from "../model/connection";
import { Refusal } from "../model/refusal";
import { openDatabase } from "./database";
import type { StoreAccess } from "./drivers/driver";
import { connectSqlite } from "./drivers/sqlite";
import { signalStore, type SignalStore } from "./store";

export interface StoreOptions {
  readonly root: string;
  /** `read` creates and changes nothing, and takes a store that does not exist yet for an empty one. */
  readonly access: StoreAccess;
}

/** Rejects with a Refusal when the store is locked, corrupt, out of reach or of a newer format. */
export async function openSignalStore(location: StoreLocation, { root, access }: StoreOptions): Promise<SignalStore> {
  const name = location.kind === "file" ? location.path : location.connection.path;
  if (name === undefined) throw new Refusal("store", "The signal store must be a SQLite file.");
  const file = name === ":memory:" ? name : path.resolve(root, name);
  return signalStore(await openDatabase(name, () => connectSqlite(file, access), access));
}
