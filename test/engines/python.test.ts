import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runIn, signalledIn } from "../connections/built-cli";
import { tollkeeper, tollkeeperJson } from "../support/cli";
import { scratch } from "../support/scratch";
import { runToEnd } from "../support/servers/process";
import { fromPyPi } from "../support/servers/python";

let interpreter: string;
beforeAll(() => void (interpreter = path.join(fromPyPi("python-tollkeeper", ["tollkeeper==0.1.0b1"]), "python")));

const CONTEXT = ["--ctx", "region=Zürich 😀", "--ctx", "ds=2026-01-01"];

/** Runs Python statements against the project's store, and gives the value of the last, an expression. */
function python(root: string, ...lines: string[]) {
  const program = [
    "import json",
    "from tollkeeper.signals.base import Signal",
    "from tollkeeper.signals.sqlite import SqliteSignalStore",
    "store = SqliteSignalStore('signals.db')",
    "ctx = {'region': 'Zürich 😀', 'ds': '2026-01-01'}",
    ...lines.slice(0, -1),
    `print(json.dumps(${lines.at(-1)}))`,
  ];
  return JSON.parse(runToEnd(interpreter, ["-c", program.join("\n")], { cwd: root }));
}

function project({ check = "SELECT * FROM {table} WHERE id < 0", ...entry }: Record<string, unknown> = {}) {
  const sql = "DROP TABLE IF EXISTS report; CREATE TABLE report AS SELECT 1 AS id -- {{ region | default(0) }}";
  return scratch({
    ".tollkeeper.json": {
      connections: { local: { type: "sqlite", path: "shop.db" } },
      signal_store: { path: "signals.db" },
      tables: [
        {
          table: "report",
          conn_id: "local",
          sql,
          sources: ["raw"],
          dq_checks: [{ name: "ids", sql: check }],
          ...entry,
        },
      ],
    },
  });
}

const run = async (root: string) => (await runIn(root, [...CONTEXT, "--sensor-timeout", "0.1"])).json.tables[0].status;
const SIGNAL_RAW = "store.write(Signal('raw', ctx))";
const RESULTS = "[[r.check_name, r.passed, r.details] for r in store.get_dq_results('report', ctx)]";

test("in a store that Python made, its signal lets a run go on, and it reads the signal of that run", async () => {
  const root = project();
  python(root, SIGNAL_RAW);
  expect(await run(root)).toBe("passed");
  const seen = "[s.status, s.check_summary, s.metadata['path'], s.execution_ts.utcoffset().total_seconds()]";
  expect(python(root, "s = store.wait('report', ctx, timeout_s=1)", seen)).toEqual([
    "passed",
    "1 check passed",
    "shop.db",
    0,
  ]);
  expect(python(root, RESULTS)).toEqual([["ids", true, "0 violations"]]);
});

test("in a store that we made, a run is blocked until Python signals its context", async () => {
  const root = project();
  expect(await run(root)).toBe("blocked");
  python(root, "store.write(Signal('raw'))");
  expect(await run(root)).toBe("blocked");
  python(root, SIGNAL_RAW);
  expect(await run(root)).toBe("passed");
});

test("after a failed check, Python finds the result and no signal", async () => {
  const root = project({ check: "SELECT * FROM {table}" });
  python(root, SIGNAL_RAW);
  expect(await run(root)).toBe("failed");
  expect(python(root, `[store.check('report', ctx), ${RESULTS}]`)).toEqual([null, [["ids", false, "1 violation"]]]);
});

test("a signal that Python replaces makes ours stale", async () => {
  const root = project();
  python(root, SIGNAL_RAW);
  await run(root);
  python(root, SIGNAL_RAW);
  const { signals } = (await tollkeeperJson(root, ["signals", "list"])).json;
  expect(signals).toMatchObject([
    { table: "raw", stale: false },
    { table: "report", stale: true },
  ]);
});

test("each cascades along the dependencies that the other recorded", async () => {
  const root = project({ cascade_policy: "cascade" });
  python(root, SIGNAL_RAW);
  await run(root);
  expect(await signalledIn(root)).toEqual(["raw", "report"]);
  python(root, "store.delete('raw', ctx)");
  expect(await signalledIn(root)).toEqual([]);

  python(root, SIGNAL_RAW, "store.write(Signal('theirs'))", "store.register_dep('raw', 'theirs', 'cascade', ctx)");
  await tollkeeper(root, ["signals", "revoke", "raw", ...CONTEXT]);
  expect(python(root, "store.check('theirs')")).toBe(null);
});
