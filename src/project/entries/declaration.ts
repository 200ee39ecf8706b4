import { placeOf, type Entry, type Written } from "../../config/config";
import { unknownConnection } from "../../config/connections";
import type { EntryKeys } from "../../config/entry-schema";
import { finding, type Finding } from "../../config/finding";
import { durationSeconds } from "../../model/duration";
import { isSidecar } from "../files";
import type { Scope } from "../scope";
import type { ContextTemplate, Naming, PlaceOf, TableSettings } from "../table";

type Key = keyof EntryKeys;

/** An entry with the project's defaults under it. */
export interface Declaration {
  readonly entry: Entry;
  readonly keys: EntryKeys;
  readonly settings: TableSettings;
  readonly naming: Naming;
  /** The entry, or `defaults` if the key comes from there. */
  writer(key: Key): Written<EntryKeys>;
  readonly placeOf: PlaceOf;
  /** Whether the key was invalid, so that its absence says nothing. */
  isSpoiled(key: Key): boolean;
  readonly findings: readonly Finding[];
}

export function declare(entry: Entry, scope: Scope): Declaration {
  const { defaults } = scope.config;
  const keys = defaults ? { ...inherited(defaults.keys, entry), ...entry.keys } : entry.keys;
  const writer = (key: unknown): Written<EntryKeys> =>
    defaults && keys[key as Key] !== undefined && entry.keys[key as Key] === undefined ? defaults : entry;
  const settings = settingsOf(keys, scope);
  const declaration = {
    entry,
    keys,
    settings,
    naming: scope.naming(settings.connectionId, keys.dialect),
    writer,
    placeOf: (...path: readonly (string | number)[]) => placeOf(writer(path[0]), ...path),
    isSpoiled: (key: Key) => entry.spoiled.includes(key) || scope.config.spoiled.includes("defaults"),
  };
  return { ...declaration, findings: [...conflicts(declaration), ...connectionFindings(declaration, scope)] };
}

export function contextTemplate(context: Readonly<Record<string, string | number>>): ContextTemplate {
  return Object.fromEntries(Object.entries(context).map(([key, value]) => [key, String(value)]));
}

/** A default is for the tables that it makes sense for: an entry's own write replaces the default one, whatever its form. */
function inherited(defaults: EntryKeys, { keys, file }: Entry): EntryKeys {
  const kept = { ...defaults };
  const hasOwnFile = keys.file !== undefined || isSidecar(file.path);
  if (hasOwnFile || keys.sql !== undefined || keys.command !== undefined) delete kept.sql;
  if (hasOwnFile || keys.sql !== undefined) delete kept.file;
  if (keys.sql !== undefined) delete kept.command;
  const { sql, file: files, command } = { ...kept, ...keys };
  const hasSql = hasOwnFile || sql !== undefined || files !== undefined;
  if (hasSql || command) delete kept.poll;
  if ((!hasSql || command) && kept.write !== "opaque") delete kept.write;
  return kept;
}

function settingsOf(keys: EntryKeys, { config, connectionId }: Scope): TableSettings {
  return {
    connectionId: keys.conn_id ?? connectionId,
    command: keys.command,
    writeMode: keys.write,
    partition: keys.partition,
    params: keys.params ? { ...config.params, ...keys.params } : config.params,
    context: keys.execution_ctx && contextTemplate(keys.execution_ctx),
    maxAgeSeconds: keys.max_age === undefined ? undefined : durationSeconds(keys.max_age),
    poll: keys.poll ?? false,
    onFailure: keys.on_failure ?? "stop",
    cascadePolicy: keys.cascade_policy ?? "notify",
    sensorTimeoutSeconds: keys.sensor_timeout ?? 300,
    pokeIntervalSeconds: keys.poke_interval ?? 10,
    timeoutSeconds: keys.timeout,
    template: keys.template ?? true,
  };
}

type Merged = Omit<Declaration, "findings">;

function conflicts({ entry, keys, placeOf, isSpoiled }: Merged): Finding[] {
  const { file, sql, command, write, partition, poll } = keys;
  const hasSql = file !== undefined || sql !== undefined || isSidecar(entry.file.path);
  const rewritesSql = write !== undefined && write !== "opaque";
  const found: Finding[] = [];
  const refuse = (key: Key, message: string): void => void found.push(finding("invalid-config", placeOf(key), message));
  if (sql !== undefined && (file !== undefined || command)) {
    refuse("sql", `An entry takes "sql" or "${command ? "command" : "file"}", not both.`);
  }
  if (rewritesSql && command) refuse("write", `"write": "${write}" changes the SQL, so it cannot go with "command".`);
  else if (rewritesSql && !hasSql && !isSpoiled("file") && !isSpoiled("sql")) {
    refuse("write", `"write": "${write}" needs SQL, in "file" or "sql".`);
  }
  if (write === "replace_partition" && partition === undefined && !isSpoiled("partition")) {
    refuse(
      "write",
      `"replace_partition" needs a "partition", such as "day = '{{ ds }}'", to know which rows to delete.`,
    );
  }
  if (poll && (hasSql || command))
    refuse("poll", `"poll" is for a table that something else loads. This one has a write.`);
  return found;
}

/** A config with no connections is still good for lineage and `check`; a run then says what it lacks. */
function connectionFindings({ keys, settings, placeOf, isSpoiled }: Merged, scope: Scope): Finding[] {
  const { config } = scope;
  const mayBeInvalid =
    isSpoiled("conn_id") || config.spoiled.some((key) => key === "connections" || key === "environments");
  if (scope.outline(settings.connectionId) || mayBeInvalid) return [];
  if (keys.conn_id !== undefined) {
    return [finding("unknown-connection", placeOf("conn_id"), unknownConnection(keys.conn_id, config))];
  }
  if (config.connections.size === 0) return [];
  const ids = [...config.connections.keys()].join(", ");
  const message = `Say which connection this table is on (${ids}), with "conn_id" here or in "defaults".`;
  return [finding("unknown-connection", placeOf("table"), message)];
}
