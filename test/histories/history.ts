import fs from "node:fs";
import path from "node:path";
import Database from "better-sqlite3";
import { openConnection } from "../../src/connections/open";
import { runPlan } from "../../src/gate/run";
import { expectationsOf } from "../../src/project/fingerprints/fingerprints";
import { planRun } from "../../src/project/plan/run-plan";
import { openSignalStore } from "../../src/signals/open";
import { loadProject } from "../../src/workspace/load";
import { seeded } from "../support/random.mjs";
import { createModel, DAYS, entryOf, isWhole, POISON, READERS } from "./model";

const STEPS = 10;
/** Taken off a value from outside the gate. No sum gets back above 0. */
const DAMAGE = 1e12;

/** Plays histories one after the other on one SQLite file in `root`, which saves starting a process for each run. */
export function openPlayer(root) {
  const connection = openConnection({ id: "db", type: "sqlite", path: "data.db", protected: false }, { root, env: {} });
  const database = new Database(path.join(root, "data.db"));
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
  const tally = { histories: 0, steps: 0, judged: 0, stale: 0, ends: {} };
  return {
    tally,
    play: (seed) => play(seed, { root, connection, database, tally }),
    close: () => connection.close().finally(() => database.close()),
  };
}

/** Resolves with the first false signal and the steps that led to it, or with undefined. */
async function play(seed, { root, connection, database, tally }) {
  const random = seeded(`history ${seed}`);
  const { below, pick } = random;
  const tableNames = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck();
  const tablesInFile = () => tableNames.all();
  const rowsOf = (name) =>
    tablesInFile().includes(name) ? database.prepare(`SELECT * FROM ${name} ORDER BY rowid`).all() : [];
  const change = (name, sql) => tablesInFile().includes(name) && database.exec(sql);
  for (const name of tablesInFile()) database.exec(`DROP TABLE ${name}`);
  for (const name of ["feed", "rates", "loaded"])
    database.exec(`CREATE TABLE ${name} (id INTEGER PRIMARY KEY, day text, v int)`);

  const settings = settingsOf(random);
  const names = Object.keys(settings);
  const model = createModel(rowsOf, settings);
  const store = await openSignalStore({ kind: "file", path: ":memory:" }, { root, access: "write" });
  const log = [JSON.stringify(settings)];
  const unpassed = new Set();
  let project;

  function configure() {
    const tables = names.map((name) => entryOf(name, settings[name]));
    const config = {
      connections: { db: { type: "sqlite", path: "data.db" } },
      external: ["feed", "rates"],
      defaults: { sensor_timeout: 0 },
      tables,
    };
    fs.writeFileSync(path.join(root, ".tollkeeper.json"), JSON.stringify(config));
    project = loadProject(root, { env: {}, trusted: true });
  }

  async function start(mode, days, tables) {
    const context = { ds: days.length > 1 ? `${days[0]}..${days.at(-1)}` : days[0] };
    const plan = planRun(project, { context, tables, checksOnly: mode.kind === "audit" });
    // The model must see a day's rows before retention takes them in the same run.
    const onEvent = ({ type, result }) => {
      if (type !== "table-ended" || result.status === "skipped" || !/^(daily|dim|total)$/.test(result.table)) return;
      model.follow(days, unpassed);
      if (result.table !== "daily") return;
      if (result.status === "passed" && mode.kind !== "task") unpassed.delete(result.context.ds);
      else unpassed.add(result.context.ds);
    };
    const results = await runPlan(plan, { store, connection: () => connection, env: {} }, { mode, jobs: 1, onEvent });
    for (const { status } of results) tally.ends[status] = (tally.ends[status] ?? 0) + 1;
    const ends = results.map(
      ({ table, context, status, reason }) => `\n    ${table} ${context.ds ?? ""} ${status} ${reason ?? ""}`,
    );
    log.push(`  ${JSON.stringify(mode)} ${context.ds} ${tables ?? "all"}${ends.join("")}`);
  }

  const deliver = (table, day, value) => {
    log.push(`  ${table} ${day} gets ${value}`);
    if (table === "loaded") database.exec(`DELETE FROM loaded WHERE day = '${day}'`);
    database.exec(`INSERT INTO ${table} (day, v) VALUES ('${day}', ${value})`);
  };
  const good = () => 2 + below(98);
  const any = () => (below(4) === 0 ? -9999 : good());
  const keyOf = (table, day) => ({ table, context: isWhole(table) ? {} : { ds: day } });
  const rowsAt = (table, day) => `day = '${isWhole(table) ? "" : day}'`;
  const run = (days, tables, more) => start({ kind: "run", ...more }, days, tables);
  const audit = (days, tables) => start({ kind: "audit", record: true }, days, tables);
  const author = { by: "the simulation" };

  /** Each takes a day, a range of days and a table. Whatever changes rows from outside is followed by a look at them. */
  const steps = {
    night(day) {
      deliver("feed", day, below(8) === 0 ? POISON : any());
      if (below(3) === 0) deliver("rates", "", any());
      if (settings.loaded && below(4) > 0) deliver("loaded", day, any());
      return run([day]);
    },
    backfill(day) {
      deliver("feed", day, below(6) === 0 ? POISON : any());
      return run([day], ["daily"]);
    },
    load: (day) => settings.loaded && (deliver("loaded", day, any()), run([day], ["loaded"])),
    one: (day, _, table) => run([day], [table], { noWait: below(4) === 0 }),
    resume: (_, range) => run(range, undefined, { missing: true }),
    audit: (_, range, table) => audit(range, below(2) ? [table] : ["daily"]),
    abandon: (day) => (deliver("feed", day, any()), start({ kind: "task", taskId: "write_daily" }, [day], ["daily"])),
    editSql: (_, __, table) => ((settings[table].factor += 1), configure()),
    editChecks: (_, __, table) => ((settings[table].most = settings[table].most ? undefined : 50), configure()),
    revoke: (day, _, table) => store.revoke(keyOf(table, day), author),
    set: (day, _, table) => !model.faultOf(table, isWhole(table) ? "" : day) && store.set(keyOf(table, day), author),
    damage(day, _, table) {
      change(table, `UPDATE ${table} SET v = v - ${DAMAGE} WHERE ${rowsAt(table, day)} AND v >= 0`);
      return audit([day], [table]);
    },
    repair(day, _, table) {
      change(table, `UPDATE ${table} SET v = v + ${DAMAGE} WHERE ${rowsAt(table, day)} AND v < ${-DAMAGE / 2}`);
      return audit([day], [table]);
    },
    deleteBadRows() {
      for (const { day } of rowsOf("daily").filter(({ v }) => v < 0)) {
        change("daily", `DELETE FROM daily WHERE day = '${day}'`);
        model.mayBeEmpty.add(day);
      }
    },
    drop: (day, _, table) =>
      table !== "loaded" && (change(table, `DROP TABLE ${table}`), run([day], [table], { missing: true })),
  };
  const kinds = [
    ...Object.keys(steps),
    "night",
    "night",
    "night",
    "backfill",
    "backfill",
    "resume",
    "resume",
    "one",
    "audit",
  ];

  async function judge() {
    const signals = await store.list({}, expectationsOf(project));
    tally.stale += signals.filter(({ staleness }) => staleness).length;
    // Nothing follows up a person's word.
    for (const { table, context } of signals.filter(({ staleness, manual }) => !staleness && !manual)) {
      tally.judged++;
      const fault = model.faultOf(table, context.ds);
      if (fault) return `${table} ${context.ds ?? ""} has a fresh signal, but ${fault}`;
    }
  }

  /** A gate that gave no signals would never lie. So once every cause is mended, one resumed run must give them all. */
  async function recover() {
    log.push("mend everything");
    for (const name of names) settings[name].most = undefined;
    configure();
    deliver("rates", "", good());
    for (const day of DAYS) {
      deliver("feed", day, good());
      const hasGoodRows = rowsOf("loaded").some((row) => row.day === day && row.v >= 0);
      if (settings.loaded && !hasGoodRows) deliver("loaded", day, good());
    }
    await run(DAYS, undefined, { missing: true });
    const fresh = (await store.list({}, expectationsOf(project))).filter(({ staleness }) => !staleness);
    const expected = names.reduce((count, name) => count + (isWhole(name) ? 1 : DAYS.length), 0);
    return (
      (await judge()) ??
      (fresh.length < expected ? `only ${fresh.length} of ${expected} signals are fresh again` : undefined)
    );
  }

  try {
    tally.histories++;
    configure();
    deliver("rates", "", good());
    for (const day of DAYS) deliver("feed", day, good());
    let fault;
    for (let step = 0; step < STEPS && !fault; step++) {
      const [first, last] = [below(DAYS.length), below(DAYS.length)].sort();
      const [kind, day, table] = [step < 2 ? "night" : pick(kinds), pick(DAYS), pick([...names, "daily"])];
      log.push(`${kind} ${day} ${table}`);
      await steps[kind](day, DAYS.slice(first, last + 1), table);
      tally.steps++;
      fault = await judge();
    }
    // Retention would take the first days away again.
    if (seed % 4 === 0 && !settings.daily.keptDays) fault ??= await recover();
    return fault && `History ${seed}: ${fault}.\n${log.join("\n")}`;
  } finally {
    await store.close();
  }
}

/** Two or three readers, with all that they need. */
function settingsOf({ below, pick }) {
  const names = new Set(["daily"]);
  const add = (name) => {
    const { source, dimension } = READERS[name] ?? {};
    for (const needed of [source, dimension]) if (needed) add(needed);
    names.add(name);
  };
  for (let count = 2 + below(2); count > 0; count--) add(pick(Object.keys(READERS)));
  const settings = Object.fromEntries(
    [...names].map((name) => {
      const backend = pick(["passthrough", "passthrough", "passthrough", "transaction"]);
      return [name, { factor: 1, backend, policy: pick(["notify", "notify", "cascade"]) }];
    }),
  );
  const isScripted = below(2) === 0;
  Object.assign(settings.daily, {
    isScripted,
    keptDays: isScripted && below(3) === 0 ? 2 : undefined,
  });
  return settings;
}
