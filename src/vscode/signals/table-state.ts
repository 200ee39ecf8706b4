import { openConnection } from "../../connections/open";
import { describeDatabase, isSameDatabase, type DatabaseIdentity } from "../../model/connection";
import { messageOf } from "../../model/refusal";
import type { SignalKey, SignalState } from "../../model/signal";
import type { SignalReader } from "../../model/signal-reader";
import { expectationsOf } from "../../project/fingerprints/fingerprints";
import type { OpenProject, Standing, TableState } from "../services";

/** A table's signal in the chosen context. Throws when the table's context needs a pair that is not chosen. */
export function currentKey({ model, context }: OpenProject, name: string): SignalKey {
  const table = model.table(name);
  return table ? { table: table.name, context: model.contextOf(table, context) } : { table: name, context };
}

export function standingOf({ running, signal, staleness, lastRun }: SignalState): Standing {
  if (running) return "running";
  if (signal) return staleness ? "stale" : "passed";
  if (lastRun?.status === "failed" || lastRun?.status === "errored") return "failed";
  return lastRun?.status === "blocked" ? "blocked" : "no-signal";
}

export async function readTableState(
  project: OpenProject,
  table: string,
  reader: () => Promise<SignalReader>,
): Promise<TableState> {
  try {
    const store = await reader();
    const stored = await store.state(currentKey(project, table), expectationsOf(project.model));
    const elsewhere = otherDatabaseOf(project, store, stored);
    if (elsewhere)
      return { standing: "no-signal", unknownBecause: `Its signal is for ${describeDatabase(elsewhere)}.` };
    return { standing: standingOf(stored), stored };
  } catch (error) {
    return { standing: "no-signal", unknownBecause: messageOf(error) };
  }
}

/** A signal from a run against another database satisfies no sensor, so it must not show as a pass either. */
function otherDatabaseOf(
  { model, root }: OpenProject,
  store: SignalReader,
  { table, signal }: SignalState,
): DatabaseIdentity | undefined {
  const connectionId = model.table(table)?.settings.connectionId;
  if (connectionId === undefined || !signal?.database) return undefined;
  // Nothing connects until a session is asked for.
  const { database } = openConnection(model.connectionSettings(connectionId), { root, env: model.env });
  return isSameDatabase(store.identify(database), signal.database) ? undefined : signal.database;
}
