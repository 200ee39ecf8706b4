import { afterAll, beforeAll, expect, test } from "vitest";
import { openConnection } from "../../src/connections/open";
import { startPostgres } from "../support/servers/postgres";
import { describeChecks } from "./suite";

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

describeChecks(
  "postgres",
  () => openConnection({ id: "it", type: "postgres", url: server.url, protected: false }, { root: ".", env: {} }),
  ({ run, verdict, session }) => {
    const executeAll = async (...statements) => {
      for (const sql of statements) await session().execute(sql);
    };

    test.each(["SELECT 1", "BEGIN"])("rows that a policy hides are an error, after %s", async (start) => {
      await executeAll(
        "DROP TABLE IF EXISTS guarded CASCADE; DROP ROLE IF EXISTS checker; CREATE ROLE checker",
        "CREATE TABLE guarded AS SELECT * FROM (VALUES (1), (-1)) v(n); GRANT SELECT ON guarded TO checker",
        "ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY some_rows ON guarded USING (n > 0)",
        "CREATE VIEW through AS TABLE guarded; ALTER VIEW through OWNER TO checker",
        start,
      );
      const positive = (table = "guarded") => verdict({ type: "range", column: "n", min: 0 }, { table });
      await expect(positive("through")).rejects.toThrow(/guarded[^]*BYPASSRLS/);
      await executeAll("SET ROLE checker");
      await expect(positive()).rejects.toThrow(/guarded[^]*BYPASSRLS/);
      await expect(run({ sql: "SELECT min(n) > 0 FROM guarded", expect: "true" })).rejects.toThrow("BYPASSRLS");
      expect((await session().query("TABLE guarded", { maxRows: 9, readOnly: true })).rows).toEqual([[1]]);

      await executeAll("RESET ROLE; CREATE POLICY all_rows ON guarded TO checker USING (true); SET ROLE checker");
      expect(await positive()).toBe("failed 1");
      await executeAll("RESET ROLE; CREATE POLICY but ON guarded AS RESTRICTIVE USING (n > 0); SET ROLE checker");
      await expect(positive()).rejects.toThrow("BYPASSRLS");
      expect(await session().inTransaction()).toBe(start === "BEGIN");
      await session().reset();
    });

    test.each([
      ["0::money", "0.01::money"],
      ["interval '0'", "interval '1 ms'"],
      ["B'00'", "B'01'"],
      ["'false'::jsonb", "'true'::jsonb"],
      ["''::bytea", "'a'::bytea"],
    ])("%s is not true, and %s is", async (zero, other) => {
      const of = (value) => verdict({ sql: `SELECT ${value}`, expect: "true" });
      expect([await of(zero), await of(other)]).toEqual(["failed 1", "passed 0"]);
    });

    test("bounds and values suit money, decimals, enums, times of day and any collation", async () => {
      await executeAll(
        "CREATE TYPE level AS ENUM ('low', 'high')",
        "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        "CREATE TABLE kinds (m money, d numeric, e level, t time, c text COLLATE folded, p char(3))",
        "INSERT INTO kinds VALUES (-1, 'NaN', 'high', '10:00', 'OPEN', 'a'), (1, 1, 'low', '08:00', 'open', 'b')",
        "SET standard_conforming_strings = off",
      );
      for (const spec of [
        { type: "range", column: "m", min: 0 },
        { type: "range", column: "d", min: 0 },
        { type: "range", column: "e", max: "low" },
        { type: "range", column: "t", max: "9:00" },
        { type: "accepted_values", column: "e", values: ["low", "none"] },
        { type: "accepted_values", column: "c", values: ["open"] },
        { type: "accepted_values", column: "p", values: ["a"] },
        { type: "pattern", column: "c", regex: "^o\\w+$" },
      ]) {
        expect([spec, await verdict(spec, { table: "kinds" })]).toEqual([spec, "failed 1"]);
      }
      await session().reset();
    });
  },
);
