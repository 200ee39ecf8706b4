import { tableKey, type TableName } from "../../sql/names";
import { hasTemplate } from "../../templates/scan";
import type { Built } from "../entries/build";
import { Multimap } from "../multimap";
import type { LooseFile } from "../project";
import type { Naming, Sink } from "../table";

/** An entry's place in the graph, which stays while its files are edited. */
export interface Slot {
  built: Built;
  /** Its position among the entries. */
  readonly index: number;
}

export interface Named {
  readonly name: TableName;
  readonly key: string;
  readonly otherKeys?: readonly string[];
}

/** Who writes which table. */
export interface Catalog {
  /** Adds an entry, unless an earlier one has its table; it then returns that one. */
  claim(slot: Slot): Slot | undefined;
  named(name: string): Slot | undefined;
  /** The entry whose `table` this is. */
  owner(table: Named, naming: Naming): Slot | undefined;
  /** The same for a name in a config or on a command line, which may leave its quotes out. */
  ownerOfSpelling(table: Named, naming: Naming): Slot | undefined;
  ownersOfKey(key: string): readonly Slot[];
  /** The entries whose table is called this in any schema or letter case. */
  ownersCalled(name: TableName): readonly Slot[];
  readonly namings: ReadonlySet<Naming>;
  /** Entries, by the keys of the tables that they write beside their own. */
  readonly secondSinks: Multimap<string, Slot>;
  /** Files with no entry, by the keys of their sinks. */
  readonly looseSinks: Multimap<string, LooseFile>;
}

export function createCatalog(): Catalog {
  const byName = new Map<string, Slot>();
  const byKey = new Multimap<string, Slot>();
  const byBareName = new Multimap<string, Slot>();
  const byFile = new Map<string, Slot>();
  const namings = new Set<Naming>();

  function withKey(key: string, naming: Naming): Slot | undefined {
    const slots = byKey.get(key);
    return slots.find(({ built }) => built.table.naming === naming) ?? slots[0];
  }

  /** Two engines can share tables, as Spark and Trino do, but not keys: each has its own defaults and case rules. */
  function onAnotherEngine(name: TableName, naming: Naming): Slot | undefined {
    for (const other of namings) {
      if (other.dialect.name === naming.dialect.name) continue;
      const slot = withKey(tableKey(name, other.dialect, other.defaults), other);
      if (slot?.built.table.naming === other) return slot;
    }
    return undefined;
  }

  function owner({ name, key, otherKeys = [] }: Named, naming: Naming): Slot | undefined {
    let slot = withKey(key, naming);
    for (const other of otherKeys) slot ??= withKey(other, naming);
    return slot ?? onAnotherEngine(name, naming);
  }

  return {
    claim(slot) {
      const { name, key, naming, settings } = slot.built.table;
      const onSameConnection = ({ built }: Slot): boolean =>
        built.table.settings.connectionId === settings.connectionId;
      const earlier = byName.get(name) ?? byKey.get(key).find(onSameConnection) ?? byFile.get(settings.connectionId);
      if (earlier) return earlier;
      byName.set(name, slot);
      byKey.add(key, slot);
      byBareName.add(bareName(slot.built.target.name), slot);
      // A path that is still a template may come out differently for each table.
      if (settings.dataFile && !hasTemplate(settings.connectionId)) byFile.set(settings.connectionId, slot);
      namings.add(naming);
      return undefined;
    },
    named: (name) => byName.get(name),
    owner,
    ownerOfSpelling: (table, naming) =>
      byName.get(table.name.parts.map(({ text }) => text).join(".")) ?? owner(table, naming),
    ownersOfKey: (key) => byKey.get(key),
    ownersCalled: (name) => byBareName.get(bareName(name)),
    namings,
    secondSinks: new Multimap(),
    looseSinks: new Multimap(),
  };
}

/** What all spellings of a table share, on any engine and under any defaults. Engines fold case both ways. */
export function bareName({ parts }: TableName): string {
  return parts.at(-1)?.text.toLowerCase().toUpperCase() ?? "";
}

export function secondSinksOf({ table, target }: Built): Sink[] {
  return table.lineage.sinks.filter((sink) => sink !== target.sink && sink.lasting);
}
