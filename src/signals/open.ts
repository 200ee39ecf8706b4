import path from "node:path";
import { openConnection, type ConnectionOptions } from "../connections/open";
import type { ConnectionSettings, Engine, StoreLocation } from "../model/connection";
import { Refusal } from "../model/refusal";
import type { Connection } from "../model/session";
import { openDatabase } from "./database";
import type { StoreAccess, StoreDriver } from "./drivers/driver";
import { mysqlStore } from "./drivers/mysql";
import { postgresStore } from "./drivers/postgres";
import { connectServer, type DescribeServer } from "./drivers/server";
import { connectSqlite } from "./drivers/sqlite";
import { signalStore, type SignalStore } from "./store";

const SERVERS: Readonly<Partial<Record<Engine, DescribeServer>>> = { postgres: postgresStore, mysql: mysqlStore };

export interface StoreOptions extends Partial<ConnectionOptions> {
  readonly root: string;
  /** `read` creates and changes nothing, and takes a store that does not exist yet for an empty one. */
  readonly access: StoreAccess;
}

/** Rejects with a Refusal when the store is locked, corrupt, out of reach or of a newer format. */
export async function openSignalStore(location: StoreLocation, options: StoreOptions): Promise<SignalStore> {
  const { name, connect } =
    location.kind === "file" ? inFile(location.path, options) : onConnection(location.connection, options);
  return signalStore(await openDatabase(name, connect, options.access));
}

interface Home {
  readonly name: string;
  readonly connect: () => Promise<StoreDriver>;
}

function inFile(name: string, { root, access }: StoreOptions): Home {
  return { name, connect: () => connectSqlite(name === ":memory:" ? name : path.resolve(root, name), access) };
}

function onConnection(settings: ConnectionSettings, options: StoreOptions): Home {
  const connect = (): Connection => openConnection(settings, { ...options, env: options.env ?? process.env });
  if (settings.type === "sqlite") return inFile(connect().database.path!, options);
  const server = SERVERS[settings.type];
  if (!server) {
    const cause = `"${settings.id}" is a ${settings.type} connection`;
    throw new Refusal("store", `The signal store must be on SQLite, PostgreSQL or MySQL, and ${cause}.`);
  }
  return { name: `on "${settings.id}"`, connect: () => connectServer(connect(), server) };
}
