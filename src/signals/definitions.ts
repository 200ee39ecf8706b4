import type { Fingerprints } from "../model/signal";
import { keepOnlyResultsOf } from "./check-results";
import { upsert, type Sql } from "./database";

interface DefinitionRow {
  readonly check_names: string;
  readonly fingerprints: string;
}

/** Records a table's checks and fingerprints as an attempt finds them, and removes the results of checks that went. */
export async function putDefinition(
  sql: Sql,
  table_name: string,
  checks: readonly string[],
  fingerprints: Fingerprints = {},
): Promise<void> {
  const before = await rowOf(sql, table_name);
  const now = { check_names: JSON.stringify(checks), fingerprints: JSON.stringify(fingerprints) };
  if (before?.check_names === now.check_names && before.fingerprints === now.fingerprints) return;
  if (before?.check_names !== now.check_names) await keepOnlyResultsOf(sql, table_name, checks);
  await upsert(sql, "tollkeeper_definitions", { table_name }, now);
}

/** As of the table's latest attempt. */
export async function recordedFingerprints(sql: Sql, table: string): Promise<Fingerprints> {
  return JSON.parse((await rowOf(sql, table))?.fingerprints ?? "{}") as Fingerprints;
}

async function rowOf(sql: Sql, table: string): Promise<DefinitionRow | undefined> {
  const query = "SELECT check_names, fingerprints FROM tollkeeper_definitions WHERE table_name = ?";
  return (await sql.all<DefinitionRow>(query, [table]))[0];
}
