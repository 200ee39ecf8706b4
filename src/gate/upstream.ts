import { describeDatabase, isSameDatabase } from "../model/connection";
import type { SensorPlan } from "../model/plan";
import { describeKey, isTooOld, type Signal } from "../model/signal";
import type { Sql } from "../signals/database";
import type { Upstream } from "../signals/links";
import { findSignal } from "../signals/signal-rows";
import { Halt } from "./halt";
import type { Gate } from "./passage";

export interface Missing {
  readonly sensor: SensorPlan;
  /** What is wrong with a signal that exists. */
  readonly why?: string;
}

/** Looks once for each sensor's signal. */
export async function poke(
  sql: Sql,
  gate: Gate,
  sensors: readonly SensorPlan[],
): Promise<{ upstream: Upstream[]; missing: Missing[] }> {
  const upstream = [];
  const missing = [];
  for (const sensor of sensors) {
    const signal = await findSignal(sql, sensor);
    const why = signal && objectionTo(signal, sensor, gate);
    if (signal && !why) upstream.push({ table: sensor.table, context: sensor.context, version: signal.version });
    else missing.push({ sensor, why });
  }
  return { upstream, missing };
}

export function objectionTo(
  signal: Signal,
  { connectionId, maxAgeSeconds }: Pick<SensorPlan, "connectionId" | "maxAgeSeconds">,
  gate: Gate,
): string | undefined {
  if (connectionId !== undefined && signal.database) {
    const isOurs = isSameDatabase(signal.database, gate.connection(connectionId).database);
    if (!isOurs) return `it was recorded for another database, ${describeDatabase(signal.database)}`;
  }
  return isTooOld(signal, maxAgeSeconds) ? "it is older than the table's max_age" : undefined;
}

export function describeMissing(missing: readonly Missing[]): string {
  const named = missing.slice(0, 3).map(({ sensor, why }) => describeKey(sensor) + (why ? ` (${why})` : ""));
  const more = missing.length - named.length;
  return `no signal for ${named.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** G5. The rows stay locked until the transaction ends. */
export async function lostUpstream(sql: Sql, upstream: readonly Upstream[]): Promise<Halt | undefined> {
  for (const used of upstream) {
    const standing = await findSignal(sql, used, sql.lockRows);
    if (standing?.version === used.version) continue;
    return new Halt("blocked", `the signal of ${describeKey(used)} was ${standing ? "replaced" : "revoked"} meanwhile`);
  }
  return undefined;
}
