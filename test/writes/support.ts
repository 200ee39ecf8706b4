import { pipelines } from "../support/pipeline";
import { startMySql } from "../support/servers/mysql";

export const [D1, D2, D3] = ["2026-03-01", "2026-03-02", "2026-03-03"];
export const DAY = "day = '{{ ds }}'";

export const errorOf = ({ tasks }) => tasks.find(({ error }) => error)?.error;

/** Call once in a test file. The result makes a project with `src` and an empty `t`, both of (day, id, n). */
export function shops() {
  const pipeline = pipelines({ mysql: startMySql });
  return async function shop(engine, { storage = "", columns = "day varchar(10), id int, n int", tables = [] } = {}) {
    const p = await pipeline(engine, [], { external: ["src", "raw.*", "mark", "v"] });
    const sql = async (...statements) => {
      let result;
      for (const statement of statements) result = await p.sql(statement);
      return result;
    };
    await sql(
      "CREATE TABLE src (day varchar(10), id int, n int)",
      `INSERT INTO src VALUES ('${D1}', 1, 10), ('${D2}', 2, 20), ('${D3}', 3, 30)`,
      ...(columns ? [`CREATE TABLE t (${columns}) ${storage}`] : []),
    );
    const configure = (entry) => p.configure([{ table: "t", ...entry }, ...tables]);
    return {
      ...p,
      sql,
      entry: configure,
      /** Runs `t`, and gives its result. */
      async write(entry, ds?, options = {}) {
        configure(entry);
        return (await p.run({ tables: ["t"], context: ds ? { ds } : {}, ...options }))[0];
      },
      /** Signals all three days of `t` with the rows of `src`. */
      async fill(more = {}) {
        configure({ sql: `SELECT * FROM src WHERE ${DAY}`, write: "replace_partition", partition: DAY, ...more });
        await p.run({ context: { ds: `${D1}..${D3}` } });
      },
      rows: async (table = "t") =>
        (await p.sql(`SELECT * FROM ${table}`))
          .map((row) => Object.values(row).join(" ").replace("2026-03-", ""))
          .sort(),
      /** The days that have a signal, stale or not, as in ["01", "03"]. */
      days: async (table = "t") => (await p.store.list({ table })).map(({ context }) => context.ds?.slice(8) ?? "all"),
    };
  };
}
