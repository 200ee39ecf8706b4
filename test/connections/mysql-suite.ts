import { expect, test, vi } from "vitest";
import { describeMySqlChecks } from "../checks/mysql-suite";
import { queryMySql, type MySqlServer } from "../support/servers/mysql";
import { describeChain } from "./chain";
import { connectionTo, describeConformance, failureOf, valueOf, type Slow } from "./conformance";

const SLEEPERS = "FROM information_schema.processlist WHERE state = 'User sleep'";

export const slow: Slow = {
  slowQuery: "SELECT a FROM (SELECT 600 AS a UNION ALL SELECT 601) x WHERE sleep(a) = 0",
  isSlowQueryRunning: async (observer) => (await valueOf(observer, `SELECT count(*) ${SLEEPERS}`)) !== 0,
};

/** What MariaDB and MySQL must both do. */
export function describeMySql(name: string, server: () => MySqlServer) {
  const connect = (url = server().url) => connectionTo({ type: "mysql", url });

  describeConformance(
    name,
    {
      settings: () => ({ type: "mysql", url: server().url }),
      ...slow,
      dropSession: async (observer) => observer.execute(`KILL ${await valueOf(observer, `SELECT id ${SLEEPERS}`)}`),
      setting: { change: "USE mysql", show: "SELECT database()" },
      temporaryTable: "CREATE TEMPORARY TABLE",
      begin: "START TRANSACTION",
      enforcesReadOnly: true,
      hasDecimalsAndDates: true,
    },
    { hasLocks: true },
  );

  describeMySqlChecks(server);
  describeChain("mysql", { createDatabase: () => server().createDatabase(), slow });

  test("nobody gets a table's lock while its holder resets", async () => {
    const [holder, rival] = [await connect().acquire(), await connect().acquire()];
    await holder.tryLock(["contested"]);
    let isResetting = true;
    const wins: boolean[] = [];
    const contest = (async () => {
      while (isResetting) wins.push(await rival.tryLock(["contested"]));
    })();
    for (let round = 0; round < 20; round++) {
      await holder.execute("SET @round = 1");
      await holder.reset();
    }
    isResetting = false;
    await contest;
    expect(new Set(wins)).toEqual(new Set([false]));
    expect([await holder.holdsLocks(), await valueOf(holder, "SELECT @round")]).toEqual([true, null]);
  });

  test("a lock that the script gave away is not won back by a reset", async () => {
    const session = await connect().acquire();
    await session.tryLock(["given_away"]);
    await session.execute("DO RELEASE_ALL_LOCKS()");
    await session.reset();
    expect(await session.holdsLocks()).toBe(false);
    expect([await session.tryLock(["given_away"]), await session.holdsLocks()]).toEqual([true, true]);
  });

  test("a dead client keeps its lock until the server has finished its statement", async () => {
    const url = await server().createDatabase();
    await queryMySql(url, "CREATE TABLE late (id int PRIMARY KEY); INSERT INTO late VALUES (1)");
    const [dying, blocker, successor] = [connect(url), await connect(url).acquire(), await connect(url).acquire()];
    for (const sql of ["START TRANSACTION", "SELECT * FROM late FOR UPDATE"]) await blocker.execute(sql);
    const session = await dying.acquire();
    await session.tryLock(["late"]);
    const outcome = failureOf(session.execute("UPDATE late SET id = 2"));
    const updaters = "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'UPDATE late%'";
    await vi.waitFor(async () => expect(await valueOf(successor, updaters)).toBe(1), 30_000);
    await Promise.all([dying.close(), outcome]);
    expect(await successor.tryLock(["late"])).toBe(false);
    await blocker.release();
    await vi.waitFor(async () => expect(await successor.tryLock(["late"])).toBe(true), 30_000);
    expect(await valueOf(successor, updaters)).toBe(0);
  });

  test("a write after SET autocommit = 0 is seen to be uncommitted", async () => {
    const session = await connect().acquire();
    for (const sql of ["CREATE TABLE pending (id int)", "SET autocommit = 0", "INSERT INTO pending VALUES (1)"]) {
      await session.execute(sql);
    }
    expect(await session.inTransaction()).toBe(true);
  });

  test("a read-only query cannot drop a table", async () => {
    const session = await connect().acquire();
    await session.execute("CREATE TABLE kept (id int)");
    await expect(session.query("DROP TABLE kept", { maxRows: 1, readOnly: true })).rejects.toThrow(/read only/i);
  });

  test("a procedure's error is reported after the results that came before it", async () => {
    const session = await connect().acquire();
    await session.execute("CREATE PROCEDURE halfway() BEGIN SELECT 1; SELECT * FROM gone; END");
    await expect(session.execute("CALL halfway()")).rejects.toThrow("gone");
  });

  test("bits, bytes, floats and times keep their meaning, also after another character set was in use", async () => {
    const session = await connect().acquire();
    await session.execute("CREATE TABLE kinds (a BIT(1), b VARBINARY(2), c DOUBLE, d DATETIME(3), e JSON)");
    await session.execute(`INSERT INTO kinds VALUES (0, x'00ff', 1.5, '2026-02-01 03:04:05.678', '["x"]')`);
    await session.execute("SET NAMES latin1");
    await session.reset();
    const { rows } = await session.query("SELECT *, 'é😀' FROM kinds", { maxRows: 1 });
    expect(rows).toEqual([[0, "\\x00ff", 1.5, "2026-02-01 03:04:05.678", '["x"]', "é😀"]]);
  });

  test("a TIMESTAMP is told from a DATETIME", async () => {
    const session = await connect().acquire();
    await session.execute("CREATE TABLE times (a TIMESTAMP NULL, b DATETIME)");
    expect((await session.columns("times")).map(({ subtype }) => subtype)).toEqual(["zoned", undefined]);
  });

  test("with no database set, a reset leaves none in use", async () => {
    const session = await connect(server().url.replace(/test$/, "")).acquire();
    await session.execute("USE test");
    await session.reset();
    expect(await valueOf(session, "SELECT database()")).toBe(null);
  });

  test("a user with a password can reset, and keeps its lock", async () => {
    await queryMySql(server().url, "CREATE USER ann@'%' IDENTIFIED BY 'sesame'; GRANT ALL ON test.* TO ann@'%'");
    const session = await connect(server().url.replace("root", "ann:sesame")).acquire();
    await session.tryLock(["anns"]);
    await session.execute("SET @a = 1");
    await session.reset();
    expect([await session.holdsLocks(), await valueOf(session, "SELECT @a")]).toEqual([true, null]);
  });
}
