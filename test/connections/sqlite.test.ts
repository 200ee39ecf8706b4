import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { scratch } from "../support/scratch";
import { serverDirectory } from "../support/servers/process";
import { connectionTo, describeConformance, failureOf, valueOf } from "./conformance";

const ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

const shared = serverDirectory("sqlite");
afterAll(() => fs.rmSync(shared, { recursive: true }));

describeConformance(
  "SQLite",
  {
    settings: () => ({ type: "sqlite", path: "shop.db" }),
    root: () => shared,
    slowQuery: ENDLESS,
    setting: { change: "PRAGMA recursive_triggers = ON", show: "PRAGMA recursive_triggers" },
    temporaryTable: "CREATE TEMP TABLE",
    begin: "BEGIN",
    enforcesReadOnly: true,
    hasDecimalsAndDates: false,
  },
  { hasLocks: true },
);

const shopIn = (root: string, file = "shop.db") => connectionTo({ type: "sqlite", path: file }, { root });

test("dropping a table deletes no rows of the tables that refer to it", async () => {
  const session = await shopIn(scratch()).acquire();
  await session.execute("CREATE TABLE parent (id INTEGER PRIMARY KEY)");
  await session.execute("CREATE TABLE child (id REFERENCES parent ON DELETE CASCADE)");
  for (const table of ["parent", "child"]) await session.execute(`INSERT INTO ${table} VALUES (1)`);
  await session.execute("DROP TABLE parent");
  expect(await valueOf(session, "SELECT count(*) FROM child")).toBe(1);
});

test("REGEXP matches anywhere, passes NULL on and reads a big integer exactly", async () => {
  const session = await shopIn(scratch()).acquire();
  const sql = String.raw`SELECT 'a123' REGEXP '\d{3}', 'a123' REGEXP '^\d', NULL REGEXP 'a', 9007199254740993 REGEXP '993$'`;
  expect((await session.query(sql, { maxRows: 1 })).rows).toEqual([[1, 0, null, 1]]);
  expect(await valueOf(session, "SELECT ('A' || char(10) || '😀') REGEXP '(?is)^a..$'")).toBe(1);
  await expect(valueOf(session, "SELECT 'a' REGEXP '('")).rejects.toThrow("Invalid regular expression");
});

test("an attachment is found from the project root, and forgotten by a reset", async () => {
  const root = scratch();
  const session = await shopIn(root).acquire();
  await session.execute("ATTACH 'other.db' AS other");
  await session.execute("CREATE TABLE other.t (id)");
  await session.reset();
  expect(fs.existsSync(path.join(root, "other.db"))).toBe(true);
  await expect(session.columns("other.t")).rejects.toThrow("no such table");
});

test("after a reset, a file that a command replaced is the one that is read", async () => {
  const root = scratch();
  const [session, builder] = [await shopIn(root).acquire(), await shopIn(root, "new.db").acquire()];
  await session.execute("CREATE TABLE t AS SELECT 'old' AS version");
  await builder.execute("CREATE TABLE t AS SELECT 'new' AS version");
  fs.renameSync(path.join(root, "new.db"), path.join(root, "shop.db"));
  await session.reset();
  expect(await valueOf(session, "SELECT version FROM t")).toBe("new");
});

test("callers take turns at the one session, and one that gives up loses no turn", async () => {
  const connection = shopIn(scratch());
  const first = await connection.acquire();
  const order: string[] = [];
  const impatient = new AbortController();
  const gaveUp = failureOf(connection.acquire(impatient.signal));
  const second = connection.acquire().then(() => order.push("second"));
  impatient.abort();
  expect(await gaveUp).toBe(impatient.signal.reason);
  await first.execute("SELECT 1");
  order.push("first");
  await first.release();
  await second;
  expect(order).toEqual(["first", "second"]);
});

test("a cancelled session has lost its lock, and writes no more", async () => {
  const root = scratch();
  const session = await shopIn(root).acquire();
  await session.tryLock(["t"]);
  await failureOf(session.execute(ENDLESS, { signal: AbortSignal.timeout(50) }));
  expect(await session.holdsLocks()).toBe(false);
  await expect(session.execute("CREATE TABLE t (id)")).rejects.toThrow("its lock");
  expect(await (await shopIn(root).acquire()).tryLock(["t"])).toBe(true);
});

test("looking at a database that does not exist yet creates no file", async () => {
  const root = scratch();
  const session = await shopIn(root).acquire();
  expect((await session.query("SELECT 1", { maxRows: 1, readOnly: true })).rows).toEqual([[1]]);
  expect([await session.catalog(), fs.readdirSync(root)]).toEqual([[], []]);
});

test("a link to the file shares its lock", async () => {
  const root = scratch();
  const holder = await shopIn(root).acquire();
  await holder.tryLock(["t"]);
  await holder.execute("CREATE TABLE t (id)");
  fs.symlinkSync("shop.db", path.join(root, "link.db"));
  expect(await (await shopIn(root, "link.db").acquire()).tryLock(["t"])).toBe(false);
});

test("a view whose table is gone does not hide the rest of the catalog", async () => {
  const session = await shopIn(scratch()).acquire();
  await session.execute(`CREATE TABLE "it's" (id INTEGER)`);
  await session.execute("CREATE VIEW broken AS SELECT * FROM gone");
  expect(await session.catalog()).toEqual([
    { schema: "main", name: "it's", columns: [{ name: "id", type: "INTEGER" }] },
  ]);
});

test.each([
  ["notes.txt", "file is not a database"],
  ["missing/shop.db", "directory does not exist"],
])("opening %s names the connection and the cause", async (file, cause) => {
  const root = scratch({ "notes.txt": "These are notes, and long enough to be no empty database.".repeat(20) });
  const { message } = await failureOf(shopIn(root, file).acquire());
  expect(message).toMatch(new RegExp(`^Cannot connect to "warehouse" \\(sqlite ${file}\\): .*${cause}`));
});

test("forgetting settings keeps the transaction and its rows, and not its LIKE or temporary table", async () => {
  const session = await shopIn(scratch()).acquire();
  await session.execute(`BEGIN; CREATE TABLE "k""ept" AS SELECT 1 AS n; CREATE TEMP TABLE "k""ept" AS SELECT 2 AS n`);
  await session.execute("PRAGMA case_sensitive_like = 1");
  await session.forgetSettings();
  expect((await session.query(`SELECT n, 'a' LIKE 'A' FROM "k""ept"`, { maxRows: 1 })).rows).toEqual([[1, 1]]);
  expect(await session.inTransaction()).toBe(true);
});
