import type { Session } from "../../model/session";
import { LOCKED_SECONDS, STALLED_SECONDS, type StoreServer } from "../../model/store-driver";

/** DDL commits by itself here, so a transaction cannot keep two creators apart. */
const CREATION_LOCK = "'tollkeeper-store'";

const beginAs = (isolation: string): string[] => [`SET TRANSACTION ISOLATION LEVEL ${isolation}`, "START TRANSACTION"];

export async function mysqlStore(session: Session): Promise<StoreServer> {
  const [version, database] = (await session.query("SELECT version(), database()", { maxRows: 1 })).rows[0]!;
  if (database === null) throw new Error("its connection names no database");
  const isMariaDb = String(version).includes("MariaDB");
  // Plain utf8mb4_bin would ignore trailing spaces.
  const exact = `CHARACTER SET utf8mb4 COLLATE ${isMariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin"}`;
  return {
    columnTypes: {
      // A key of two names and two contexts must fit in 3,072 bytes. A stored context is all ASCII.
      name: `VARCHAR(192) ${exact}`,
      context: "VARCHAR(760) CHARACTER SET ascii COLLATE ascii_bin",
      text: `LONGTEXT ${exact}`,
      integer: "INTEGER",
      milliseconds: "BIGINT",
      serial: "BIGINT AUTO_INCREMENT PRIMARY KEY",
    },
    onConflict: (_, columns) =>
      `ON DUPLICATE KEY UPDATE ${columns.map((name) => `${name} = VALUES(${name})`).join(", ")}`,
    setUp: [
      `SET sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', default_storage_engine = InnoDB, autocommit = 1,
        sql_safe_updates = 0, time_zone = '+00:00', innodb_lock_wait_timeout = ${LOCKED_SECONDS}`,
      ...(isMariaDb ? [`SET idle_transaction_timeout = ${STALLED_SECONDS}`] : []),
    ],
    begin: {
      read: beginAs("REPEATABLE READ"),
      write: beginAs("READ COMMITTED"),
      create: [`DO GET_LOCK(${CREATION_LOCK}, ${LOCKED_SECONDS})`, ...beginAs("READ COMMITTED")],
    },
    afterCreate: `DO RELEASE_LOCK(${CREATION_LOCK})`,
    tableNames: `SELECT table_name FROM information_schema.tables
      WHERE table_schema = database() AND table_type = 'BASE TABLE' AND table_name LIKE 'tollkeeper%'`,
    now: "SELECT floor(unix_timestamp(now(3)) * 1000)",
  };
}
