import { endOf, type Coverage } from "../model/coverage";
import type { CascadePolicy, SignalKey } from "../model/signal";
import { deleteWhere, upsert, type Sql } from "./database";
import { stored, type StoredKey } from "./signal-rows";

/** An upstream signal as a run used it, or with `coverage` a wide read of a table. */
export interface Upstream extends SignalKey {
  /** For a wide read, the store's revision when it began. */
  readonly version: string;
  readonly coverage?: Coverage;
}

export type Edge = Readonly<Record<"upstream_table" | "upstream_ctx" | "downstream_table" | "downstream_ctx", string>>;

/** The version in a link that only Python's dependency table knew of. */
export const DECLARED_BY_PYTHON = "";

export function edgeBetween(upstream: StoredKey, downstream: StoredKey): Edge {
  return {
    upstream_table: upstream.table_name,
    upstream_ctx: upstream.execution_ctx,
    downstream_table: downstream.table_name,
    downstream_ctx: downstream.execution_ctx,
  };
}

/**
 * Records what a signal was built from, twice: in the table that Python cascades by, and with versions in ours.
 * Dependencies that Python declared are left as they are.
 */
export async function putLinks(
  sql: Sql,
  signal: Upstream,
  upstream: readonly Upstream[],
  policy: CascadePolicy,
): Promise<void> {
  const key = stored(signal);
  const earlier = await sql.all<Edge>(
    `SELECT upstream_table, upstream_ctx, downstream_table, downstream_ctx FROM tollkeeper_links
     WHERE downstream_table = ? AND downstream_ctx = ? AND upstream_version <> ?`,
    [key.table_name, key.execution_ctx, DECLARED_BY_PYTHON],
  );
  for (const edge of earlier) await deleteWhere(sql, "tollkeeper_signal_deps", edge);
  await deleteWhere(sql, "tollkeeper_links", { downstream_table: key.table_name, downstream_ctx: key.execution_ctx });
  await deleteWhere(sql, "tollkeeper_wide_reads", key);

  for (const used of upstream) {
    if (used.coverage) {
      const cascades_until = policy === "cascade" ? endOf(used.coverage) : null;
      const values = {
        version: signal.version,
        since: used.version,
        coverage: JSON.stringify(used.coverage),
        cascades_until,
      };
      await upsert(sql, "tollkeeper_wide_reads", { ...key, upstream_table: used.table }, values);
      continue;
    }
    const edge = edgeBetween(stored(used), key);
    await upsert(sql, "tollkeeper_signal_deps", edge, { cascade_policy: policy });
    await upsert(sql, "tollkeeper_links", edge, { upstream_version: used.version, downstream_version: signal.version });
  }
}
