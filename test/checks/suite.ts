import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { prepareCheck } from "../../src/checks/prepare";
import { checkSchema } from "../../src/checks/schema";
import { engineNamed } from "../../src/engines/registry";
import type { Engine } from "../../src/model/connection";
import type { Connection } from "../../src/model/session";
import { dialectNamed } from "../../src/sql/dialect";
import { quoteIdentifier, quoteString } from "../../src/sql/names";

const TIME_TYPES = { mysql: "DATETIME", trino: "TIMESTAMP(6)" };
/** A type that holds an instant, midnight UTC on 2 January in it, and how to move the session nine hours east. */
const ZONED_TIMES = {
  sqlite: ["TEXT", "'2026-01-02T09:00:00+09:00'), ('2026-01-02T10:00:00+12:00'", "SELECT 1"],
  postgres: ["timestamptz", "'2026-01-02 09:00:00'", "SET TIME ZONE 'Asia/Tokyo'"],
  mysql: ["TIMESTAMP NULL", "'2026-01-02 09:00:00'", "SET time_zone = '+09:00'"],
  trino: ["TIMESTAMP(6) WITH TIME ZONE", "TIMESTAMP '2026-01-02 09:00:00 Asia/Tokyo'", "SET TIME ZONE 'Asia/Tokyo'"],
  spark: ["TIMESTAMP", "TIMESTAMP '2026-01-02 09:00:00'", "SET TIME ZONE 'Asia/Tokyo'"],
};
const day = (text) => ({ type: "DATE", text });
const time = (text) => ({ type: "TIMESTAMP", text });

/**
 * Holds an engine to the verdicts and counts that every other gives.
 * `open` gives a connection to a schema in which tables can be created. The suite closes it.
 */
export function describeChecks(engine: Engine, open: () => Connection | Promise<Connection>) {
  const dialect = dialectNamed(engine);
  const text = engine === "spark" ? "STRING" : "VARCHAR(40)";
  const timestamp = TIME_TYPES[engine] ?? "TIMESTAMP";
  let connection;
  let session;

  function literal(value) {
    if (typeof value === "string") return quoteString(value, dialect);
    if (value?.type) return `${engine === "sqlite" ? "" : value.type} '${value.text}'`;
    return String(value).toUpperCase();
  }

  async function create(table, columns, rows = []) {
    await session.execute(`CREATE TABLE ${table} (${columns})`);
    const values = rows.map((row) => `(${row.map(literal).join(", ")})`).join(", ");
    if (values) await session.execute(`INSERT INTO ${table} VALUES ${values}`);
  }

  async function run(spec, { table = "orders", ...options } = {}) {
    const given = { engine: engineNamed(engine), context: {}, render: (template) => template, ...options };
    return prepareCheck(checkSchema.parse({ name: "it", ...spec }), given).run(
      session,
      table,
      new AbortController().signal,
    );
  }

  async function verdict(spec, options?) {
    const { outcome, violations } = await run(spec, options);
    return `${outcome} ${violations}`;
  }

  describe(`checks on ${engine}`, () => {
    beforeAll(async () => {
      connection = await open();
      session = await connection.acquire();
      const order = quoteIdentifier(engine === "snowflake" ? "ORDER" : "order", dialect);
      await create(
        "orders",
        `id INTEGER, customer INTEGER, status ${text}, code ${text}, amount DECIMAL(10, 2), ds DATE, seen ${timestamp}, ${order} INTEGER`,
        [
          [1, 1, "paid", "123", 10, day("2026-01-01"), time("2026-01-01 18:00:00"), 1],
          [2, 9, "PAID", "12a", -5, day("2026-01-01"), time("2026-01-01 06:00:00"), null],
          [2, 9, "it's", "a\\b", 100.5, day("2026-01-02"), time("2026-01-02 00:00:00"), 1],
          [2, null, "lost", "x 123", 0, day("2026-01-02"), null, 1],
          [null, 2, "lost", null, null, day("2026-01-02"), null, 1],
          [null, 2, null, "9", 9, day("2026-01-02"), null, 1],
        ],
      );
      await create("customers", `id INTEGER, state ${text}`, [
        [1, "paid"],
        [2, "lost"],
        [2, "lost"],
        [null, null],
      ]);
      await create("amount", "amount INTEGER", [[1], [null]]);
      await create("nothing_yet", `id INTEGER, seen ${timestamp}`);
      await create(
        "digits",
        "n INTEGER",
        [...Array(10).keys()].map((n) => [n]),
      );
    });

    afterAll(async () => {
      await session?.release();
      await connection?.close();
    });

    test.each([
      [{ type: "not_null", columns: ["ds"] }, "passed 0"],
      [{ type: "not_null", columns: ["id", "status", "customer"] }, "failed 3"],
      [{ type: "not_null", columns: ["order"] }, "failed 1"],
      [{ type: "not_null", columns: ["ID"] }, "failed 2"],
      [{ type: "unique", columns: ["id"] }, "failed 2"],
      [{ type: "unique", columns: ["id", "ds"] }, "failed 1"],
      [{ type: "unique", columns: ["status"] }, "failed 1"],
      [{ type: "unique", columns: ["code"] }, "passed 0"],
      [{ type: "row_count", min: 6, max: 6 }, "passed 0"],
      [{ type: "row_count", min: 7 }, "failed 1"],
      [{ type: "row_count", max: 4 }, "failed 2"],
      [{ type: "expression", expression: "amount >= 0" }, "failed 1"],
      [{ type: "expression", expression: "amount < 0 OR amount > 9 -- either" }, "failed 2"],
      [{ type: "accepted_values", column: "status", values: ["paid", "it's"] }, "failed 3"],
      [{ type: "accepted_values", column: "status", values: ["paid", null] }, "failed 4"],
      [{ type: "accepted_values", column: "code", values: [123, 9, 0, "a\\b"] }, "failed 2"],
      [{ type: "accepted_values", column: "id", values: ["1", 2] }, "passed 0"],
      [{ type: "accepted_values", column: "ds", values: ["2026-01-02"] }, "failed 2"],
      [{ type: "range", column: "amount", min: -5, max: 100.5 }, "passed 0"],
      [{ type: "range", column: "amount", min: -4.99, max: 100.49 }, "failed 2"],
      [{ type: "range", column: "amount", max: "9" }, "failed 2"],
      [{ type: "range", column: "ds", min: "2026-01-02" }, "failed 2"],
      [{ type: "range", column: "seen", min: "2026-01-01T12:00:00", max: "2026-01-02" }, "failed 1"],
      [{ type: "pattern", column: "code", regex: "^\\d{3}$" }, "failed 4"],
      [{ type: "pattern", column: "code", regex: "\\d{3}" }, "failed 3"],
      [{ type: "pattern", column: "code", regex: "^a\\\\b$" }, "failed 4"],
      [{ type: "pattern", column: "code", regex: "\\b123\\b" }, "failed 3"],
      [{ type: "pattern", column: "status", regex: "^[a-z']+$" }, "failed 1"],
      [{ type: "pattern", column: "id", regex: "^1$" }, "failed 3"],
      [{ type: "references", column: "customer", to: "customers", to_column: "id" }, "failed 2"],
      [{ type: "references", column: "status", to: "customers", to_column: "state" }, "failed 2"],
      [{ type: "references", column: "customer", to: "orders", to_column: "id" }, "failed 2"],
      [{ type: "references", column: "id", to: "nothing_yet", to_column: "id" }, "failed 4"],
      [{ type: "schema", columns: ["id", "STATUS"] }, "passed 0"],
      [{ type: "schema", columns: ["id", "nope", "gone"] }, "failed 2"],
      [{ type: "not_null", columns: ["id"], severity: "warn" }, "warned 2"],
      [{ type: "not_null", columns: ["id"], tolerance: 2 }, "passed 2"],
      [{ type: "not_null", columns: ["id"], tolerance: 1 }, "failed 2"],
      [{ type: "not_null", columns: ["id"], tolerance: "33.33%" }, "failed 2"],
      [{ type: "not_null", columns: ["id"], tolerance: "33.34%" }, "passed 2"],
      [{ sql: "SELECT * FROM {table} WHERE amount < 0;" }, "failed 1"],
      [{ sql: "WITH low AS (SELECT id FROM {table} WHERE amount <= 0) SELECT * FROM low; -- done" }, "failed 2"],
      [{ sql: "-- note\nSELECT id, id FROM {table} WHERE code <> '{3}' -- end" }, "failed 5"],
      [{ sql: "SELECT * FROM {table} WHERE amount <= 9", tolerance: "50%" }, "passed 3"],
      [{ sql: "SELECT COUNT(*), '0', 1 = 1 FROM {table}", expect: "true" }, "passed 0"],
      [{ sql: "SELECT 1, COUNT(*) FROM {table} WHERE id = 7", expect: "true" }, "failed 1"],
      [{ sql: "SELECT amount FROM {table} WHERE amount = 0", expect: "true" }, "failed 1"],
      [{ sql: "SELECT 1 = 0", expect: "true", tolerance: "50%" }, "failed 1"],
      [{ sql: "SELECT ''", expect: "true" }, "failed 1"],
      [{ sql: "SELECT MAX(id) FROM nothing_yet", expect: "true" }, "failed 1"],
      [{ sql: "SELECT 1 FROM nothing_yet", expect: "true" }, "failed 1"],
    ])("%j ends %s", async (spec, expected) => expect(await verdict(spec)).toBe(expected));

    test.each([
      [{ type: "range", column: "amount", min: 0 }, "passed 0"],
      [{ type: "range", column: "amount", min: 0, scope: "table" }, "failed 1"],
      [{ type: "row_count", max: 0, where: "id = 1 OR id = 2" }, "failed 2"],
      [{ type: "not_null", columns: ["id"], where: "status = 'lost' OR status = 'paid'" }, "failed 1"],
      [{ type: "not_null", columns: ["id"], tolerance: "50%" }, "passed 2"],
      [{ type: "not_null", columns: ["id"], tolerance: "40%" }, "failed 2"],
      [{ type: "unique", columns: ["id"] }, "failed 1"],
      [{ type: "references", column: "customer", to: "customers", to_column: "id", where: "id > 0" }, "failed 1"],
      [{ sql: "SELECT * FROM {table} WHERE id IS NULL AND {partition}", tolerance: "40%" }, "failed 2"],
    ])("in one partition, %j ends %s", async (spec, expected) => {
      const partition = `1 = 0 OR ds = ${literal(day("2026-01-02"))}`;
      expect(await verdict(spec, { partition })).toBe(expected);
    });

    test.each([
      [{ column: "seen", max_age: "24h" }, { ds: "2026-01-02" }, "passed 0"],
      [{ column: "seen", max_age: "23.99h" }, { ds: "2026-01-02" }, "failed 1"],
      [{ column: "seen", max_age: "6h", where: "id = 1" }, { ds: "2026-01-01" }, "passed 0"],
      [{ column: "ds", max_age: "1d" }, { ds: "2026-01-02" }, "passed 0"],
      [{ column: "ds", max_age: "1d" }, { ds: "2026-01-03" }, "failed 1"],
      [{ column: "seen", max_age: "1d" }, {}, "failed 1"],
      [{ column: "seen", max_age: "5200w" }, { ds: "2999-01-01" }, "passed 0"],
      [{ column: "seen", max_age: "5200w", where: "id IS NULL" }, {}, "failed 1"],
    ])("freshness of %j in %j ends %s", async (spec, context, expected) => {
      expect(await verdict({ type: "freshness", ...spec }, { context })).toBe(expected);
    });

    test.skipIf(!ZONED_TIMES[engine])("freshness is the same in any session's time zone", async () => {
      const [type, value, setZone] = ZONED_TIMES[engine];
      await session.execute(setZone);
      await session.execute(`CREATE TABLE moments (zoned ${type})`);
      await session.execute(`INSERT INTO moments VALUES (${value})`);
      const aged = (column, table, max_age) =>
        verdict({ type: "freshness", column, max_age }, { table, context: { ds: "2026-01-02" } });
      const verdicts = [
        await aged("zoned", "moments", "24h"),
        await aged("zoned", "moments", "23h"),
        ...(engine === "spark" ? [] : [await aged("seen", "orders", "24h"), await aged("seen", "orders", "23h")]),
      ];
      await session.reset();
      expect(verdicts).toEqual(verdicts.map((_, index) => (index % 2 === 0 ? "passed 0" : "failed 1")));
    });

    test("an empty table fails row_count, whatever the percentage", async () => {
      expect(await run({ type: "row_count", min: 1, tolerance: "99%" }, { table: "nothing_yet" })).toMatchObject({
        outcome: "failed",
        details: "1 violation (0 rows, expected at least 1)",
      });
    });

    test("a column may be named like its table", async () => {
      expect(await verdict({ type: "not_null", columns: ["amount"] }, { table: "amount" })).toBe("failed 1");
    });

    test.each([
      { type: "not_null", columns: ["id", "nope"] },
      { type: "not_null", columns: ["orders"] },
      { type: "unique", columns: ["nope"] },
      { type: "accepted_values", column: "nope", values: ["nope"] },
      { type: "range", column: "nope", min: 0 },
      { type: "pattern", column: "nope", regex: "nope" },
      { type: "freshness", column: "nope", max_age: "1h" },
      { type: "references", column: "customer", to: "customers", to_column: "customer" },
      { type: "references", column: "nope", to: "customers", to_column: "id" },
      { type: "expression", expression: `${quoteIdentifier("nope", dialect)} IS NOT NULL` },
      { type: "row_count", max: 9, where: `${quoteIdentifier("nope", dialect)} = 'x'` },
    ])("%j is an error, since the column does not exist", async (spec) => {
      await expect(run(spec)).rejects.toThrow(/no column|nope/i);
    });

    test("a table that does not exist is an error", async () => {
      await expect(run({ type: "schema", columns: ["id"] }, { table: "nope" })).rejects.toThrow(/nope/i);
    });

    test("one bad row in a million is measured exactly, and many bad rows give a small sample", async () => {
      const places = [..."abcdef"];
      const number = places.map((place, power) => `${place}.n * ${10 ** power}`).join(" + ");
      await session.execute(
        `CREATE TABLE million AS SELECT ${number} AS n FROM ${places.map((place) => `digits ${place}`).join(" CROSS JOIN ")}`,
      );
      const positive = (tolerance) => verdict({ type: "range", column: "n", min: 1, tolerance }, { table: "million" });
      expect([await positive("0%"), await positive("0.00009%"), await positive("0.0001%")]).toEqual([
        "failed 1",
        "failed 1",
        "passed 1",
      ]);
      const { violations, sample, details } = await run({ type: "range", column: "n", max: 999 }, { table: "million" });
      expect([violations, sample.rows.length, details]).toEqual([999_000, 10, "999000 violations"]);
    });
  });
}
