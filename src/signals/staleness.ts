import { isTooOld, type Signal, type Staleness } from "../model/signal";
import type { MaxAges } from "../model/signal-reader";
import type { Sql } from "./database";
import { reachAcross, widest, type Reach } from "./reach";
import { idOf, keyOf, stored, type StoredKey } from "./signal-rows";

/** The key is the upstream's. */
interface Link extends StoredKey {
  readonly downstream_ctx: string;
  readonly used: string;
  readonly standing: string | null;
  readonly reach: string | null;
}

interface Finding {
  readonly staleness?: Staleness;
  readonly reach: Reach;
}

const FRESH: Finding = { reach: "none" };

// A link counts only for the signal that it was recorded with; Python may have replaced that since.
const SELECT_LINKS = `SELECT l.upstream_table AS table_name, l.upstream_ctx AS execution_ctx, l.downstream_ctx,
    l.upstream_version AS used, u.updated_at AS standing, l.reach
  FROM tollkeeper_links l
  JOIN tollkeeper_signals d ON d.table_name = l.downstream_table AND d.execution_ctx = l.downstream_ctx
    AND d.updated_at = l.downstream_version
  LEFT JOIN tollkeeper_signals u ON u.table_name = l.upstream_table AND u.execution_ctx = l.upstream_ctx
  WHERE l.downstream_table = ?`;

/** Works out staleness within one transaction. For `many` signals, links are fetched a whole table at a time. */
export function stalenessReader(
  sql: Sql,
  amount: "few" | "many",
  maxAges?: MaxAges,
): (signal: Signal) => Promise<Staleness | undefined> {
  const linksOf = amount === "many" ? linksByTable(sql) : linksBySignal(sql);
  const findings = new Map<string, Finding>();

  async function examine(key: StoredKey): Promise<Finding> {
    const known = findings.get(idOf(key));
    if (known) return known;
    findings.set(idOf(key), FRESH); // Ends the walk, should dependencies form a cycle.
    let finding = FRESH;
    for (const link of await linksOf(key)) {
      const intact = link.standing === link.used;
      const reach = reachAcross(intact ? (await examine(link)).reach : reachOfLoss(link), link, key);
      if (reach === "none") continue;
      const cause = intact ? "upstream-stale" : link.standing === null ? "upstream-revoked" : "upstream-replaced";
      finding = {
        staleness: finding.staleness ?? { cause, upstream: keyOf(link) },
        reach: widest(finding.reach, reach),
      };
    }
    findings.set(idOf(key), finding);
    return finding;
  }

  return async (signal) => {
    const maxAgeSeconds = maxAges?.(signal.table);
    if (maxAgeSeconds !== undefined && isTooOld(signal, maxAgeSeconds)) return { cause: "too-old", maxAgeSeconds };
    return (await examine(stored(signal))).staleness;
  };
}

/** Python leaves no mark: what it deleted was revoked, and what it replaced was rewritten in no known context. */
function reachOfLoss({ reach, standing }: Link): Reach {
  if (reach !== null) return JSON.parse(reach) as Reach;
  return standing === null ? "all" : [];
}

function linksBySignal(sql: Sql): (key: StoredKey) => Promise<Link[]> {
  return (key) => sql.all<Link>(`${SELECT_LINKS} AND l.downstream_ctx = ?`, [key.table_name, key.execution_ctx]);
}

function linksByTable(sql: Sql): (key: StoredKey) => Promise<Link[]> {
  const tables = new Map<string, Map<string, Link[]>>();
  return async ({ table_name, execution_ctx }) => {
    let contexts = tables.get(table_name);
    if (!contexts) {
      tables.set(table_name, (contexts = new Map<string, Link[]>()));
      for (const link of await sql.all<Link>(SELECT_LINKS, [table_name])) {
        if (!contexts.has(link.downstream_ctx)) contexts.set(link.downstream_ctx, []);
        contexts.get(link.downstream_ctx)!.push(link);
      }
    }
    return contexts.get(execution_ctx) ?? [];
  };
}
