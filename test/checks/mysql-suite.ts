import { expect, onTestFinished, test } from "vitest";
import { openAt, valueOf } from "../connections/conformance";
import { queryMySql, type MySqlServer } from "../support/servers/mysql";
import { describeChecks } from "./suite";

const COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 2000)";

/** The verdicts that MariaDB and MySQL must both give. */
export function describeMySqlChecks(server: () => MySqlServer) {
  let url;
  const open = async () => openAt("mysql", (url = await server().createDatabase()));

  describeChecks("mysql", open, ({ run, verdict, session }) => {
    async function withServerDefaults(settings) {
      const [{ mode }] = await queryMySql(url, "SELECT @@global.sql_mode AS mode");
      await queryMySql(url, `SET GLOBAL ${settings}`);
      onTestFinished(async () => {
        await queryMySql(url, `SET GLOBAL sql_mode = '${mode}', GLOBAL autocommit = 1`);
        await session().reset();
      });
      await session().execute("DO 0");
      await session().reset();
    }

    test.each([
      [{ sql: `${COUNTING} SELECT c.n FROM c JOIN {table} ON id = 1 WHERE c.n > 1500` }, /recursi/i],
      [{ sql: `${COUNTING} SELECT max(n) < 1500 FROM c`, expect: "true" }, /recursi/i],
      [{ sql: "SELECT GROUP_CONCAT(REPEAT('x', 500000)) NOT LIKE '%y' FROM digits", expect: "true" }, /cut/],
      [{ type: "expression", expression: "n >= 0" }, "n/a"],
      [{ type: "row_count", min: 1, where: "n = 0" }, "n/a"],
      [{ sql: "SELECT * FROM {table} WHERE CAST(stamp AS DATE) < '2000-01-01' AND id = 5" }, "soon"],
    ])("%j is an error, since the server only warns", async (spec, message) => {
      await expect(run(spec, { table: "texts" })).rejects.toThrow(message);
    });

    test("divisions by zero are harmless, and hide no other warning", async () => {
      const table =
        "(SELECT a.n * 1000 + b.n * 100 + c.n * 10 + d.n AS n FROM digits a, digits b, digits c, digits d ORDER BY 1 LIMIT 2000) t";
      const of = (expression) => verdict({ type: "expression", expression }, { table });
      const mode = await valueOf(session(), "SELECT @@sql_mode");
      expect(await of("n / 0 IS NULL")).toBe("passed 0");
      await expect(of("COALESCE(n / 0, 0) + IF(n = 1999, 'x', '1') >= 0")).rejects.toThrow("'x'");
      expect(await valueOf(session(), "SELECT @@sql_mode")).toBe(mode);
    });

    test("a write whose query was cut short is an error, and ordinary warnings are not", async () => {
      for (const sql of [
        "DROP TABLE IF EXISTS counted",
        "CREATE TABLE counted (n int PRIMARY KEY)",
        "INSERT IGNORE INTO counted VALUES (1), (1), (2)",
        "SET @added = ROW_COUNT()",
      ]) {
        await session().execute(sql);
      }
      expect(await valueOf(session(), "SELECT @added")).toBe(2);
      for (const write of ["INSERT IGNORE INTO counted", "CREATE TABLE copied AS"]) {
        await expect(session().execute(`${write} ${COUNTING} SELECT n FROM c`)).rejects.toThrow(/recursi/i);
      }
    });

    test.each([
      ["TIMEDIFF('10:00', '10:00')", "TIMEDIFF('10:01', '10:00')"],
      ["b'0'", "b'1'"],
      ["MIN(flag)", "MAX(flag)"],
      ["(SELECT flag FROM flags WHERE flag = 0)", "(SELECT flag FROM flags WHERE flag = 1)"],
      ["MIN(COALESCE(flag, flag))", "MAX(IF(TRUE, flag, flag))"],
    ])("%s is not true, and %s is", async (zero, other) => {
      await session().execute("CREATE TABLE IF NOT EXISTS flags (flag BIT(1) PRIMARY KEY)");
      await session().execute("REPLACE INTO flags VALUES (0), (1)");
      const of = (value) => verdict({ sql: `SELECT ${value} FROM flags`, expect: "true" });
      expect([await of(zero), await of(other)]).toEqual(["failed 1", "passed 0"]);
    });

    test("references compares text of two collations", async () => {
      await session().execute(
        "CREATE TABLE states (a TEXT COLLATE utf8mb4_general_ci, b TEXT COLLATE utf8mb4_unicode_ci)",
      );
      await session().execute("INSERT INTO states VALUES ('é', 'é'), ('a', 'A'), ('b', 'b ')");
      const spec = { type: "references", column: "a", to: "states", to_column: "b" };
      expect(await verdict(spec, { table: "states" })).toBe("failed 2");
    });

    test("references finds the one orphan among 100,000 long texts with no index", async () => {
      await session().execute(
        `CREATE TABLE notes (a TEXT, b TEXT) SELECT n AS a, n + 1 AS b FROM
         (SELECT a.n * 10000 + b.n * 1000 + c.n * 100 + d.n * 10 + e.n AS n FROM digits a, digits b, digits c, digits d, digits e) t`,
      );
      const spec = { type: "references", column: "a", to: "notes", to_column: "b" };
      expect(await verdict(spec, { table: "notes" })).toBe("failed 1");
    });

    test("a backslash and a line break mean the same under any sql_mode of the server", async () => {
      await withServerDefaults("sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,PIPES_AS_CONCAT'");
      expect([
        await verdict({ type: "pattern", column: "code", regex: "^\\w\\\\b$" }),
        await verdict({ type: "accepted_values", column: "code", values: ["a\\b", "\\"] }),
        await verdict({ type: "accepted_values", column: "code", values: ["a\nb"] }, { table: "texts" }),
      ]).toEqual(["failed 4", "failed 4", "failed 3"]);
    });

    test("a fresh or renewed session commits its writes, whatever the server's default", async () => {
      await withServerDefaults("autocommit = 0");
      const fresh = openAt("mysql", url);
      onTestFinished(() => fresh.close());
      await session().execute("CREATE TABLE appended (n int)");
      for (const writer of [session(), await fresh.acquire()]) await writer.execute("INSERT INTO appended VALUES (1)");
      expect(await queryMySql(url, "SELECT count(*) AS n FROM appended")).toEqual([{ n: 2 }]);
    });
  });
}
