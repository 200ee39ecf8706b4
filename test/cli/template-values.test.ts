import { expect, test } from "vitest";
import { statusesOf, tollkeeper, tollkeeperJson } from "../support/cli";
import { scratch } from "../support/scratch";

const HOUR = ["--ctx=ds=2026-03-04", "--var=logical_date=2026-03-04T07:00", "--var=data_interval_end=2026-03-04T08:00"];

function project(...tables: object[]) {
  return scratch({ ".tollkeeper.json": { connections: { db: { type: "sqlite", path: "a.db" } }, tables } });
}

async function planned(entry: object) {
  const sql = "CREATE TABLE t AS SELECT '{{ ds_nodash }}', '{{ data_interval_end | ts }}'";
  const { json } = await tollkeeperJson(project({ table: "t", sql, ...entry }), ["run", "--dry-run", ...HOUR]);
  return [json.tables[0].execution_ctx, json.tables[0].tasks[0].sql];
}

test("--var reaches templates and stays out of the context", async () => {
  expect(await planned({})).toEqual([
    { ds: "2026-03-04" },
    expect.stringContaining("'20260304', '2026-03-04T08:00:00+00:00'"),
  ]);
});

test("a table's own context may be made from a --var", async () => {
  const [context] = await planned({ execution_ctx: { ds: "{{ ds }}", hour: "{{ logical_date.strftime('%H') }}" } });
  expect(context).toEqual({ ds: "2026-03-04", hour: "07" });
});

test("a table whose context names another day takes all of its dates from that day", async () => {
  expect(await planned({ execution_ctx: { ds: "{{ macros.ds_add(ds, -2) }}" } })).toEqual([
    { ds: "2026-03-02" },
    expect.stringContaining("'20260302', '2026-03-03T00:00:00+00:00'"),
  ]);
});

test("the sensor task of a branch that the run does not take has nothing to wait for", async () => {
  const sql = "CREATE TABLE t AS SELECT * FROM {% if logical_date.hour < 12 %} early {% else %} late {% endif %}";
  const root = project({ table: "t", sql });
  const poke = (id: string) => ["task", id, "--table=t", "--run-id=r", "--once", ...HOUR];

  const idle = await tollkeeperJson(root, poke("wait_late"));
  expect([idle.code, statusesOf(idle.json)]).toEqual([0, { "t 2026-03-04": "skipped" }]);
  expect((await tollkeeper(root, poke("wait_early"))).code).toBe(75);
  expect((await tollkeeper(root, poke("wait_never"))).code).toBe(2);
});
