import type { SignalState, TableStatus } from "../model/signal";
import type { ListedSignal, Page, SignalReader } from "../model/signal-reader";
import { resultsOf } from "./check-results";
import type { Sql, StoreDatabase } from "./database";
import { readHistory } from "./history";
import { isLeased } from "./leases";
import { consequencesOf } from "./revocation";
import {
  findSignal,
  keyOf,
  SELECT_SIGNALS,
  signalOf,
  signalRowsOf,
  stored,
  type SignalRow,
  type StoredKey,
} from "./signal-rows";
import { stalenessReader } from "./staleness";

/** A table or a context shows up once it is in any of these. */
const KEYED_TABLES = ["tollkeeper_signals", "tollkeeper_dq_results", "tollkeeper_runs", "tollkeeper_leases"];

export function signalReader(database: StoreDatabase, identify: SignalReader["identify"]): SignalReader {
  return {
    identify,
    find: (key) => database.read((sql) => findSignal(sql, key)),
    state: (key, maxAges) => database.read((sql) => stateOf(sql, stored(key), stalenessReader(sql, "few", maxAges))),
    list: ({ table, context = {} }, maxAges) =>
      database.read(async (sql) => {
        const rows = await (table === undefined
          ? sql.all<SignalRow>(`${SELECT_SIGNALS} ORDER BY table_name, execution_ctx`)
          : signalRowsOf(sql, table));
        const stalenessOf = stalenessReader(sql, "many", maxAges);
        const listed: ListedSignal[] = [];
        for (const signal of rows.map(signalOf)) {
          if (Object.entries(context).some(([key, value]) => String(signal.context[key]) !== String(value))) continue;
          listed.push({ ...signal, staleness: await stalenessOf(signal) });
        }
        return listed;
      }),
    tables: () =>
      database.read(async (sql) => {
        const query = KEYED_TABLES.map((name) => `SELECT DISTINCT table_name FROM ${name}`).join(" UNION ");
        return (await sql.all<{ table_name: string }>(query)).map((row) => row.table_name).sort();
      }),
    contexts: (table, page, maxAges) =>
      database.read(async (sql) => {
        const stalenessOf = stalenessReader(sql, "few", maxAges);
        const states = [];
        for (const execution_ctx of await contextsOf(sql, table, page)) {
          states.push(await stateOf(sql, { table_name: table, execution_ctx }, stalenessOf));
        }
        return states;
      }),
    history: (table, filter) => database.read((sql) => readHistory(sql, table, filter)),
    cascadeOf: (key) =>
      database.read(async (sql) =>
        (await consequencesOf(sql, stored(key), "all")).cascaded.map((one) => keyOf(one.key)),
      ),
    revision: () => database.revision(),
    close: () => database.close(),
  };
}

async function stateOf(
  sql: Sql,
  row: StoredKey,
  stalenessOf: ReturnType<typeof stalenessReader>,
): Promise<SignalState> {
  const key = keyOf(row);
  const signal = await findSignal(sql, key);
  const [run] = await sql.all<{ status: TableStatus; ended_at: number }>(
    "SELECT status, ended_at FROM tollkeeper_runs WHERE table_name = ? AND execution_ctx = ?",
    [row.table_name, row.execution_ctx],
  );
  return {
    ...key,
    signal,
    staleness: signal && (await stalenessOf(signal)),
    checks: await resultsOf(sql, row),
    lastRun: run && { status: run.status, endedAt: run.ended_at },
    running: await isLeased(sql, key),
  };
}

/** Reads one page from each table's own key order, so the cost does not grow with the store. */
async function contextsOf(sql: Sql, table: string, page: Page & { containing?: string }): Promise<string[]> {
  const { limit, offset = 0, containing = "" } = page;
  // People type `ds=2026-01`, and the store holds `{"ds": "2026-01-01"}`.
  const typed = JSON.stringify(containing).slice(1, -1).replace(/[!%_]/g, "!$&");
  const pattern = `%${typed.replace(/=/g, '": "').replace(/[^ -~]/g, "%")}%`;
  const contexts = new Set<string>();
  for (const name of KEYED_TABLES) {
    const rows = await sql.all<{ execution_ctx: string }>(
      `SELECT DISTINCT execution_ctx FROM ${name} WHERE table_name = ? AND execution_ctx LIKE ? ESCAPE '!'
       ORDER BY execution_ctx DESC LIMIT ?`,
      [table, pattern, offset + limit],
    );
    for (const row of rows) contexts.add(row.execution_ctx);
  }
  return [...contexts]
    .sort()
    .reverse()
    .slice(offset, offset + limit);
}
