import { describeKey } from "../model/signal";
import { deleteWhere, upsert, type Sql } from "./database";
import { addHistory } from "./history";
import { DECLARED_BY_PYTHON, edgeBetween, type Edge } from "./links";
import { reachAcross, widest, type Reach } from "./reach";
import { idOf, keyOf, type StoredKey } from "./signal-rows";

interface Dependant extends StoredKey {
  readonly cascade_policy: string;
  readonly version: string;
  readonly upstream_version: string | null;
  readonly reach: string | null;
}

export interface Consequences {
  /** Signals that go with it, each with the upstream that took it along. */
  readonly cascaded: readonly { readonly key: StoredKey; readonly after: StoredKey }[];
  /** Links of signals that stay, from which staleness is read. */
  readonly marked: readonly { readonly edge: Edge; readonly dependant: Dependant; readonly reach: string }[];
}

/** Works out, without changing anything, what follows downstream when a signal goes. */
export async function consequencesOf(sql: Sql, lost: StoredKey, reach: Reach): Promise<Consequences> {
  const gone = [{ key: lost, after: lost, reach }];
  const seen = new Set([idOf(lost)]);
  const marked = [];
  for (const upstream of gone) {
    for (const dependant of await dependantsOf(sql, upstream.key)) {
      if (seen.has(idOf(dependant))) continue;
      const felt = reachAcross(upstream.reach, upstream.key, dependant);
      if (felt !== "none" && dependant.cascade_policy === "cascade") {
        seen.add(idOf(dependant));
        const key = { table_name: dependant.table_name, execution_ctx: dependant.execution_ctx };
        gone.push({ key, after: upstream.key, reach: felt });
        continue;
      }
      const mark = JSON.stringify(widest(felt, JSON.parse(dependant.reach ?? '"none"') as Reach));
      if (mark !== dependant.reach) marked.push({ edge: edgeBetween(upstream.key, dependant), dependant, reach: mark });
    }
  }
  return { cascaded: gone.slice(1), marked };
}

/** Passes the loss of a signal on to its dependants, and returns those that were revoked in turn. */
export async function tellDependants(sql: Sql, lost: StoredKey, reach: Reach): Promise<StoredKey[]> {
  const { cascaded, marked } = await consequencesOf(sql, lost, reach);
  for (const { key, after } of cascaded) await removeSignal(sql, key, `cascade from ${describeKey(keyOf(after))}`);
  for (const { edge, dependant, reach } of marked) {
    const upstream_version = dependant.upstream_version ?? DECLARED_BY_PYTHON;
    await upsert(sql, "tollkeeper_links", edge, { upstream_version, downstream_version: dependant.version, reach });
  }
  return cascaded.map(({ key }) => key);
}

export async function removeSignal(sql: Sql, { table_name, execution_ctx }: StoredKey, why: string): Promise<void> {
  await deleteWhere(sql, "tollkeeper_signals", { table_name, execution_ctx });
  await addHistory(sql, { table_name, execution_ctx }, "revoked", why);
}

/** Revokes a standing signal because its data is not to be trusted, which concerns everything built on it. */
export async function revoke(sql: Sql, key: StoredKey, why: string): Promise<StoredKey[]> {
  await removeSignal(sql, key, why);
  return [key, ...(await tellDependants(sql, key, "all"))];
}

function dependantsOf(sql: Sql, { table_name, execution_ctx }: StoredKey): Promise<Dependant[]> {
  return sql.all<Dependant>(
    `SELECT s.table_name, s.execution_ctx, s.updated_at AS version, d.cascade_policy, l.upstream_version, l.reach
     FROM tollkeeper_signal_deps d
     JOIN tollkeeper_signals s ON s.table_name = d.downstream_table AND s.execution_ctx = d.downstream_ctx
     LEFT JOIN tollkeeper_links l ON l.downstream_table = d.downstream_table AND l.downstream_ctx = d.downstream_ctx
       AND l.upstream_table = d.upstream_table AND l.upstream_ctx = d.upstream_ctx
       AND l.downstream_version = s.updated_at
     WHERE d.upstream_table = ? AND d.upstream_ctx = ?`,
    [table_name, execution_ctx],
  );
}
