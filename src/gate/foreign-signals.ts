import { describeDatabase, isSameDatabase } from "../model/connection";
import type { TablePlan, WrittenTable } from "../model/plan";
import { describeKey } from "../model/signal";
import type { Sql } from "../signals/database";
import { signalOf, signalRowsOf } from "../signals/signal-rows";
import { touches } from "../signals/writes";
import type { Gate } from "./passage";

export function writtenTables(plan: TablePlan): WrittenTable[] {
  return [plan, ...(plan.write?.otherTables ?? [])];
}

/** Describes a signal that these plans would revoke or replace although it speaks for another database. */
export async function foreignSignal(sql: Sql, gate: Gate, plans: readonly TablePlan[]): Promise<string | undefined> {
  if (gate.takeOver) return undefined;
  const foreign = new Map<string, ReturnType<typeof signalOf>[]>();
  for (const plan of plans) {
    const ours = gate.connection(plan.connectionId).database;
    for (const written of writtenTables(plan)) {
      if (!foreign.has(written.table)) {
        const signals = (await signalRowsOf(sql, written.table)).map(signalOf);
        foreign.set(
          written.table,
          signals.filter(({ database }) => database && !isSameDatabase(database, ours)),
        );
      }
      const signal = foreign.get(written.table)!.find(({ context }) => touches(written, context));
      if (!signal?.database) continue;
      const databases = `${describeDatabase(signal.database)}, and this run uses ${describeDatabase(ours)}`;
      return `the signal of ${describeKey(signal)} was recorded for ${databases}`;
    }
  }
  return undefined;
}
