import type { SensorPlan } from "../model/plan";
import { describeKey, unmetDemand, type Signal } from "../model/signal";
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
  const database = connectionId === undefined ? undefined : gate.connection(connectionId).database;
  return unmetDemand(signal, { database, maxAgeSeconds });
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
