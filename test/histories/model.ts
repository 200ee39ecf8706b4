// What a pipeline's tables should hold, worked out in JavaScript. It imports nothing from src.

export const DAYS = ["2026-03-01", "2026-03-02", "2026-03-03", "2026-03-04"];
/** A feed's value that makes the second of a day's two INSERTs error. */
export const POISON = 666;
/** Keeps a reader's values above 0 whatever it reads, so that its own check cannot stand in for the gate. */
const LIFT = 1_000_000;

const sum = (rows) => rows.reduce((total, { v }) => total + v, 0);
const on = (day) => (other) => other === day;
const lastTwo = (day) => (other) => other === day || other === DAYS[DAYS.indexOf(day) - 1];
const YESTERDAY = "{{ macros.ds_add(ds, -1) }}";

/**
 * The readers. Each sums the days of its `source` that it `covers`, and adds the value of its `dimension`. All have a
 * day of their own but those that are `whole`.
 */
export const READERS = {
  report: { source: "daily", where: "day = '{{ ds }}'", covers: on, dimension: "dim" },
  running: { source: "daily", where: "day <= '{{ ds }}'", covers: (day) => (other) => other <= day },
  recent: { source: "daily", where: "day > date('{{ ds }}', '-2 days') AND day <= '{{ ds }}'", covers: lastTwo },
  lagged: {
    source: "daily",
    where: `day = '${YESTERDAY}'`,
    covers: (day) => (other) => lastTwo(day)(other) && other !== day,
  },
  hopeful: {
    source: "loaded",
    where: `day BETWEEN '${YESTERDAY}' AND '{{ ds }}'`,
    covers: lastTwo,
    sources: [{ table: "loaded", execution_ctx: { ds: `${YESTERDAY}..{{ ds }}` }, optional: true }],
  },
  total: { source: "daily", where: "true", covers: () => () => true, whole: true },
  arrived: { source: "loaded", where: "true", covers: () => () => true, whole: true },
  grand: { source: "report", where: "true", covers: () => () => true, whole: true },
  share: { source: "daily", where: "day = '{{ ds }}'", covers: on, dimension: "total" },
};

export const isWhole = (name) => name === "dim" || READERS[name]?.whole === true;

/** `factor` is what an edit of the SQL changes, and `most` what an edit of the checks does. */
export function entryOf(name, { factor, most, backend, policy, isScripted, keptDays }) {
  const entry = {
    table: name,
    dq_checks: [{ name: "in_range", type: "range", column: "v", min: 0, max: most }],
    ...(isWhole(name) ? { execution_ctx: {} } : { partition: "day = '{{ ds }}'" }),
  };
  if (name === "loaded") return entry;
  const written = (write, ...statements) => ({
    ...entry,
    backend,
    cascade_policy: policy,
    write,
    sql: statements.join(";\n"),
  });
  if (name === "dim")
    return written("replace", `SELECT '' AS day, v * ${factor} AS v, id FROM rates ORDER BY id DESC LIMIT 1`);
  if (name === "daily") {
    const half = (value) =>
      `INSERT INTO daily SELECT day, ${value}, id FROM feed WHERE day = '{{ ds }}' ORDER BY id DESC LIMIT 1`;
    const create = "CREATE TABLE IF NOT EXISTS daily (day text, v int NOT NULL, id int)";
    const halves = [half("1"), half(`nullif(v, ${POISON}) * ${factor}`)];
    const retention = keptDays ? [`DELETE FROM daily WHERE day <= date('{{ ds }}', '-${keptDays} days')`] : [];
    if (!isScripted) return written("replace_partition", create, ...halves);
    return written(undefined, create, "DELETE FROM daily WHERE day = '{{ ds }}'", ...halves, ...retention);
  }
  const { source, where, dimension, sources, whole } = READERS[name];
  const value = `(${LIFT} + coalesce(sum(v), 0)) * ${factor}${dimension ? ` + (SELECT v FROM ${dimension})` : ""}`;
  const query = `SELECT '${whole ? "" : "{{ ds }}"}' AS day, ${value} AS v FROM ${source} WHERE ${where}`;
  const create = `CREATE TABLE IF NOT EXISTS ${name} (day text, v int)`;
  return {
    ...(whole ? written("replace", query) : written("replace_partition", create, `INSERT INTO ${name} ${query}`)),
    sources,
  };
}

/** Follows a history from outside: it sees the tables' rows, the settings and which days each command was for. */
export function createModel(rowsOf, settings) {
  /** By dimension and day, the values that it has had since it was last rebuilt for that day. */
  const asItStood = new Map();
  const latest = new Map();
  /** By day, the sums that `daily` had when retention removed them. */
  const retired = new Map();
  /** Days whose rows went while they had not passed. Their write did finish, so G13 lets an audit signal them empty. */
  const mayBeEmpty = new Set();
  let daily = [];

  /** `unpassed` are the days of `daily` whose last attempt gave no signal. */
  function follow(days, unpassed) {
    for (const name of ["dim", "total"]) {
      const value = rowsOf(name)[0]?.v;
      if (value === undefined || value === latest.get(name)) continue;
      latest.set(name, value);
      for (const day of DAYS)
        asItStood.set(name + day, [...(days.includes(day) ? [] : (asItStood.get(name + day) ?? [])), value]);
    }
    const now = rowsOf("daily");
    for (const day of settings.daily.keptDays ? DAYS : []) {
      const [before, after] = [daily, now].map((rows) => rows.filter((row) => row.day === day));
      if (after.length > 0 || before.length === 0) continue;
      if (unpassed.has(day)) mayBeEmpty.add(day);
      retired.set(day, [...(retired.get(day) ?? []), sum(before)]);
    }
    for (const { day } of now) mayBeEmpty.delete(day);
    daily = now;
  }

  /** What is false about a fresh signal, if anything. */
  function faultOf(name, day = "") {
    const { factor, most = Infinity } = settings[name];
    const rows = rowsOf(name).filter((row) => row.day === day);
    const values = rows.map(({ v }) => v).join();
    if (rows.length === 0) return name === "daily" && mayBeEmpty.has(day) ? undefined : "it has no rows";
    if (rows.some(({ v }) => v < 0 || v > most)) return `its rows ${values} fail their check`;
    if (name === "loaded") return undefined;
    if (!READERS[name]) {
      // Nothing tells of a change in a feed, so the rows say which of its deliveries they are from.
      const delivered = rowsOf(name === "dim" ? "rates" : "feed").find(({ id }) => id === rows[0].id).v * factor;
      const expected = name === "dim" ? `${delivered}` : `1,${delivered}`;
      return values === expected ? undefined : `it holds ${values}, and a rebuild gives ${expected}`;
    }

    const { source, covers, dimension } = READERS[name];
    let sums = [0];
    for (const covered of DAYS.filter(covers(day))) {
      const read = rowsOf(source).filter((row) => row.day === covered);
      if (read.some(({ v }) => v < 0)) return `it reads rows of ${source} ${covered} that fail their check`;
      if (source === "daily" && read.length === 1) return `it reads half a write of daily ${covered}`;
      const options = [sum(read), ...((source === "daily" && day && retired.get(covered)) || [])];
      sums = sums.flatMap((before) => options.map((option) => before + option));
    }
    const added = dimension ? (asItStood.get(dimension + day) ?? []) : [0];
    const expected = sums.flatMap((one) => added.map((other) => `${(LIFT + one) * factor + other}`));
    return expected.includes(values) ? undefined : `it holds ${values}, and a rebuild gives ${expected.join(" or ")}`;
  }

  return { follow, faultOf, mayBeEmpty };
}
