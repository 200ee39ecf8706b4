import { describe, expect, test } from "vitest";
import { describeContext } from "../../../src/model/context";
import { isCovered } from "../../../src/model/coverage";
import { expandRanges } from "../../../src/model/range";
import { describeKey } from "../../../src/model/signal";
import { planRun } from "../../../src/project/plan/run-plan";
import { loadProject } from "../../../src/workspace/load";
import { scratch } from "../../support/scratch";

const BY_DAY = "day = '{{ ds }}'";
const BY_TIME = "ts >= '{{ ds }}' AND ts < '{{ macros.ds_add(ds, 1) }}'";

function planOf(sql, { partition = BY_DAY, context = { ds: "2026-03-10" }, files = {}, ...reader } = {}) {
  const tables = [
    { table: "daily", partition },
    { table: "other", partition: BY_DAY },
    {
      table: "r",
      sql: sql.replaceAll("@D", "'{{ ds }}'"),
      write: /^(SELECT|WITH)/.test(sql) ? "replace" : undefined,
      ...reader,
    },
  ];
  const connections = { db: { type: "postgres", url: "postgres://u@127.0.0.1/db" } };
  const root = scratch({ ...files, ".tollkeeper.json": { connections, external: ["dim"], tables } });
  return planRun(loadProject(root, { env: {}, trusted: true }), { context });
}

/** Of the candidates, the first and last that `r` reads of `daily`; "narrow" when it needs only its sensor. */
function covered(sql, { among = { ds: "2026-02-20..2026-03-20" }, ...options } = {}) {
  const { sensors } = planOf(sql, options)
    .stages.flat()
    .findLast(({ table }) => table === "r");
  const coverage = sensors.find(({ table, wideRead }) => table === "daily" && wideRead)?.wideRead.coverage;
  if (!coverage) return "narrow";
  const names = expandRanges(among)
    .filter((one) => isCovered(coverage, one))
    .map((one) => describeContext(one).replace("ds=2026-", ""));
  return names.length === 1 ? names[0] : `${names[0]} to ${names.at(-1)}`;
}

const UP_TO_TODAY = "02-20 to 03-10";

describe("a read is narrow", () => {
  test.each([
    "SELECT * FROM daily WHERE day = @D",
    "SELECT * FROM public.daily d WHERE (@D = d.DAY) AND v > 0",
    `SELECT * FROM daily WHERE "day" = DATE @D`,
    "SELECT * FROM daily WHERE day = CAST(@D AS DATE) AND (a OR b)",
    "SELECT * FROM daily WHERE day = @D::date",
    "SELECT * FROM daily WHERE day IN (@D)",
    "SELECT * FROM daily WHERE day BETWEEN @D AND @D",
    "SELECT * FROM daily WHERE (day = @D AND a) OR (day = @D AND b)",
    "WITH x AS (SELECT * FROM daily WHERE day = @D) SELECT sum(v) FROM x",
    "WITH x AS (SELECT * FROM daily), y AS (SELECT day AS d, v FROM x) SELECT * FROM y WHERE d = @D",
    "WITH x (d, n) AS (SELECT day, sum(v) FROM daily GROUP BY 1) SELECT * FROM x WHERE d = @D",
    "WITH p AS (SELECT DATE @D AS d) SELECT * FROM daily JOIN p ON daily.day = p.d",
    "WITH p AS (SELECT @D AS d) SELECT * FROM daily WHERE day = (SELECT d FROM p)",
    "WITH o AS (SELECT * FROM other WHERE day = @D) SELECT * FROM o JOIN daily d ON d.day = o.day",
    "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY id, day ORDER BY v) n FROM daily) x WHERE day = @D",
    "SELECT * FROM (SELECT day, v FROM other UNION ALL SELECT day, w FROM daily) u WHERE u.day = @D",
    "SELECT * FROM other o JOIN daily d ON d.day = o.day AND d.id = o.id WHERE o.day = @D",
    "SELECT * FROM other o, daily d WHERE d.day = o.day AND o.day = @D",
    "SELECT * FROM other o LEFT JOIN daily d ON d.day = o.day WHERE o.day = @D",
    "SELECT * FROM dim LEFT JOIN daily d ON d.id = dim.id AND d.day = @D",
    "SELECT * FROM other o JOIN daily USING (day, id) WHERE o.day = @D",
    "SELECT * FROM other o WHERE o.day = @D AND NOT EXISTS (SELECT 1 FROM daily d WHERE d.day = o.day)",
    "CREATE TABLE IF NOT EXISTS r AS SELECT * FROM daily WHERE 1 = 0; INSERT INTO r SELECT * FROM daily WHERE day = @D",
    "CREATE TABLE IF NOT EXISTS r (LIKE daily); INSERT INTO r SELECT * FROM daily WHERE day = @D ON CONFLICT (id) DO NOTHING",
    "UPDATE r SET v = d.v FROM daily d WHERE d.id = r.id AND d.day = @D",
    "MERGE INTO r USING (SELECT * FROM daily WHERE day = @D) s ON s.id = r.id WHEN MATCHED THEN UPDATE SET v = s.v",
  ])("in %s", (sql) => expect(covered(sql)).toBe("narrow"));

  test.each([
    [BY_TIME, "ts >= @D AND ts < DATE @D + INTERVAL '1 day'"],
    [BY_TIME, "ts::date = @D"],
    [BY_TIME, "ts BETWEEN '{{ ds }} 00:00:00' AND '{{ ds }} 23:59:59'"],
    ["date(ts) = '{{ ds }}'", "ts >= @D AND ts < date(@D, '+1 day')"],
    ["dt = {{ ds_nodash }}", "dt = {{ ds_nodash }}"],
    ["day = '{{ ds }}' AND kind = 'x'", "day = @D"],
    ["since <= '{{ ds }}' AND until > '{{ ds }}'", "since <= @D AND until > @D"],
    ["day = key_of('{{ ds }}')", "d.day = key_of(@D)"],
    ["y = {{ ds[:4] }} AND m = {{ ds[5:7] }} AND d = {{ ds[8:] }}", "y = 2026 AND m = 3 AND d = 10"],
  ])("under the partition %s with %s", (partition, where) => {
    expect(covered(`SELECT * FROM daily d WHERE ${where}`, { partition })).toBe("narrow");
  });
});

describe("a read is wide, up to the reader's date,", () => {
  test.each([
    "SELECT sum(v) FROM daily",
    "SELECT sum(v) FROM daily WHERE day <= @D",
    "SELECT * FROM daily WHERE day = @D OR v > 0",
    "SELECT * FROM daily WHERE NOT day = @D",
    "SELECT * FROM daily WHERE day <> @D",
    "SELECT * FROM daily WHERE day = @D IS NOT TRUE",
    "SELECT * FROM daily WHERE shipped = @D",
    "SELECT sum(v) FILTER (WHERE day = @D) / sum(v) FROM daily",
    "SELECT v / (SELECT sum(v) FROM daily) FROM daily WHERE day = @D",
    "SELECT * FROM daily WHERE day = (SELECT max(day) FROM daily)",
    "SELECT * FROM daily a JOIN daily b ON a.id = b.id WHERE a.day = @D",
    "SELECT * FROM daily a JOIN daily b ON b.day <= a.day WHERE a.day = @D",
    "SELECT * FROM other o JOIN daily d ON d.id = o.id WHERE o.day = @D",
    "SELECT * FROM daily d LEFT JOIN dim ON dim.id = d.id AND d.day = @D",
    "SELECT * FROM daily d LEFT JOIN other o ON o.day = d.day AND o.day = @D",
    "SELECT * FROM dim RIGHT JOIN daily d ON d.day = @D",
    "SELECT * FROM dim FULL JOIN daily d ON d.day = @D",
    "WITH x AS (SELECT day, sum(v) OVER (ORDER BY day) s FROM daily) SELECT * FROM x WHERE day = @D",
    "WITH x AS (SELECT max(day) AS day FROM daily) SELECT * FROM x WHERE day = @D",
    "WITH x AS (SELECT shipped AS day FROM daily) SELECT * FROM x WHERE day = @D",
    "WITH x AS (SELECT @D AS day, v FROM daily) SELECT * FROM x WHERE day = @D",
    "WITH x AS (SELECT * FROM daily) SELECT *, (SELECT sum(v) FROM x) FROM x WHERE day = @D",
    "SELECT * FROM (SELECT * FROM daily ORDER BY v LIMIT 9) x WHERE day = @D",
    "SELECT * FROM (SELECT DISTINCT ON (id) * FROM daily) x WHERE day = @D",
    "SELECT * FROM (SELECT day, max(v) FROM daily GROUP BY id) x WHERE day = @D",
    "MERGE INTO r USING daily s ON s.id = r.id AND s.day = @D WHEN NOT MATCHED THEN INSERT VALUES (s.id)",
  ])("in %s", (sql) => expect(covered(sql)).toBe(UP_TO_TODAY));

  test("behind a view, and for a command", () => {
    const files = { "v.sql": "CREATE VIEW v AS SELECT day, sum(v) OVER (ORDER BY day) FROM daily" };
    expect(covered("SELECT * FROM v WHERE day = @D", { files })).toBe(UP_TO_TODAY);
    expect(covered("", { sql: undefined, command: ["load"], sources: ["daily"] })).toBe(UP_TO_TODAY);
  });
});

test.each([
  ["day BETWEEN '{{ macros.ds_add(ds, -6) }}' AND @D", "03-04 to 03-10"],
  ["day > date(@D, '-7 days') AND day <= @D", "03-04 to 03-10"],
  ["day > DATE @D - 7", "03-04 to 03-10"],
  ["day >= @D::date - INTERVAL '1 week' AND day < @D", "03-03 to 03-09"],
  ["day >= DATE_SUB(@D, INTERVAL 2 DAY)", "03-08 to 03-10"],
  ["day >= dateadd(day, -2, @D)", "03-08 to 03-10"],
  ["day >= date_trunc('month', DATE @D)", "03-01 to 03-10"],
  ["substr(day, 1, 7) = '2026-02'", "02-20 to 02-28"],
  ["day = '{{ yesterday_ds }}'", "03-09"],
  ["day = '{{ tomorrow_ds }}'", "03-11"],
  ["day >= @D AND day < '{{ tomorrow_ds }}'", "03-10"],
  ["day > current_date - 7", UP_TO_TODAY],
  ["day > @D - 7", UP_TO_TODAY],
])("WHERE %s covers %s", (where, expected) => {
  expect(covered(`SELECT * FROM daily WHERE ${where}`)).toBe(expected);
});

test("a reader with no date covers later days too, and keys that are no dates have bounds of their own", () => {
  expect(covered("SELECT sum(v) FROM daily", { execution_ctx: {} })).toBe("02-20 to 03-20");
  expect(covered("SELECT sum(v) FROM daily WHERE day < '2026-03-15'", { execution_ctx: {} })).toBe("02-20 to 03-14");
  const batches = {
    partition: "batch = {{ batch }}",
    context: { batch: "07", ds: "2026-03-10" },
    among: { batch: "0..20" },
  };
  expect(covered("SELECT * FROM daily WHERE batch BETWEEN 3 AND {{ batch }}", batches)).toBe("batch=3 to batch=7");
  const regions = { partition: `${BY_DAY} AND region = '{{ region }}'`, context: { ds: "2026-03-10", region: "eu" } };
  const among = { ds: "2026-03-09..2026-03-11", region: "us" };
  expect(covered("SELECT * FROM daily WHERE day = @D", { ...regions, among })).toBe("03-10, region=us");
  expect(covered("SELECT * FROM daily WHERE day = @D AND region IN ('eu', 'us')", { ...regions, among })).toBe(
    "03-10, region=us",
  );
});

test("an hour that is spelt into a time still lets its day be told", () => {
  const partition = "ts >= '{{ ds }} {{ hour }}:00' AND ts <= '{{ ds }} {{ hour }}:59'";
  const options = { partition, context: { ds: "2026-03-10", hour: "05" } };
  expect(covered("SELECT * FROM daily WHERE ts >= '2026-03-08 23:00' AND ts < '{{ ds }} 02:00'", options)).toBe(
    "03-08 to 03-10",
  );
});

test("sources decide where they state contexts, or leave the table out", () => {
  const total = "SELECT sum(v) FROM daily";
  const week = { table: "daily", execution_ctx: { ds: "{{ macros.ds_add(ds, -6) }}..{{ ds }}" } };
  expect(covered(total, { sources: [] })).toBe("narrow");
  expect(covered(total, { sources: [week] })).toBe("narrow");
  expect(covered(total, { sources: [{ ...week, optional: true }] })).toBe("03-04 to 03-10");
  expect(covered(total, { sources: ["daily"] })).toBe(UP_TO_TODAY);
});

test("a wide reader runs after all that it covers in the run, and its own contexts stay in order", () => {
  const options = { partition: "hour = {{ hour }}", context: { ds: "2026-03-10", hour: "1..3" } };
  const order = planOf("SELECT sum(v) FROM daily", options)
    .stages.flat()
    .filter(({ table }) => table !== "other");
  expect(order.map((key) => describeKey(key).replace(/\[.*=|\]/g, ""))).toEqual([
    "daily 1",
    "daily 2",
    "daily 3",
    "r 1",
    "r 2",
    "r 3",
  ]);
});
