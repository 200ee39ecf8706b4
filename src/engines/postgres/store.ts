import { onConflict } from "../../wire/on-conflict";
import { LOCKED_SECONDS, STALLED_SECONDS, type StoreServer } from "../../model/store-driver";

/** Any number that nobody else would choose. `CREATE TABLE IF NOT EXISTS` fails when two sessions race. */
const CREATION_LOCK = "8390043843560760677";

const BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED";

export function postgresStore(): Promise<StoreServer> {
  return Promise.resolve({
    columnTypes: {
      name: 'TEXT COLLATE "C"',
      context: 'TEXT COLLATE "C"',
      text: "TEXT",
      integer: "INTEGER",
      milliseconds: "BIGINT",
      serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    },
    onConflict,
    setUp: [
      `SET standard_conforming_strings = on; SET synchronous_commit = on; SET lock_timeout = '${LOCKED_SECONDS}s';
       SET idle_in_transaction_session_timeout = '${STALLED_SECONDS}s'`,
    ],
    begin: {
      read: ["BEGIN ISOLATION LEVEL REPEATABLE READ"],
      write: [BEGIN_WRITE],
      create: [BEGIN_WRITE, `SELECT pg_advisory_xact_lock(${CREATION_LOCK})`],
    },
    tableNames: `SELECT tablename FROM pg_catalog.pg_tables
      WHERE schemaname = ANY (current_schemas(false)) AND tablename LIKE 'tollkeeper%'`,
    now: "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)",
  });
}
