import type { Steps } from "../config/steps";
import { analyseColumnsInSteps, type Output } from "../lineage/columns/analyse";
import type { SchemaLookup } from "../lineage/columns/catalog";
import { HOLE_PREFIX } from "../sql/tokens/words";
import { analyseDefinitions, analyseTable } from "./analyses";
import type { Built } from "./entries/build";
import type { Graph } from "./graph/graph";
import type { ScriptAnalysis } from "./project";

type Names = readonly string[] | undefined;

/** The columns of tables, from the SQL that creates them. Worked out when asked for, and remembered. */
export interface Columns {
  of(key: string): Steps<Names>;
  /** Also forgets the tables whose `*` led to these. */
  forget(keys: readonly string[]): void;
}

export function createColumns(graph: Graph): Columns {
  const known = new Map<string, Names>();
  const dependants = new Map<string, Set<string>>();
  let edits = 0;

  /** Settles a table's columns, or returns the tables to settle first. One that waits itself counts as unknown. */
  function* attempt(key: string, waiting: ReadonlySet<string>): Steps<string[]> {
    const editsBefore = edits;
    const consulted = new Set<string>();
    // Noted as each is asked for, since another request may settle it between two steps.
    const unsettled = new Set<string>();
    const names = yield* definedColumns(graph, key, ({ key: first, otherKeys }) => {
      const keys = [first, ...otherKeys];
      for (const one of keys) {
        consulted.add(one);
        if (!known.has(one)) unsettled.add(one);
      }
      return keys.map((one) => known.get(one)).find(Boolean);
    });
    // An edit between two steps may have outdated the answer, so it is left unsettled and worked out again.
    if (edits !== editsBefore) return [];
    for (const source of consulted) dependants.set(source, (dependants.get(source) ?? new Set<string>()).add(key));
    const needed = names ? [] : [...unsettled].filter((source) => !waiting.has(source));
    if (needed.length === 0) known.set(key, names);
    return needed;
  }

  return {
    *of(key) {
      const waiting = new Set<string>();
      for (const stack = [key]; stack.length > 0; yield) {
        const top = stack.at(-1)!;
        if (known.has(top)) stack.pop();
        else stack.push(...(yield* attempt(top, waiting.add(top))));
      }
      return known.get(key);
    },
    forget(keys) {
      edits++;
      const stale = new Set(keys);
      for (const key of stale) {
        known.delete(key);
        for (const dependant of dependants.get(key) ?? []) stale.add(dependant);
        dependants.delete(key);
      }
    },
  };
}

/** The table's own entry has the first word, then any other SQL that creates it, as long as all of that agrees. */
function* definedColumns({ catalog, scope }: Graph, key: string, schema: SchemaLookup): Steps<Names> {
  const owner = catalog.ownersOfKey(key)[0]?.built;
  const own = owner && (yield* follow(analyseTable(owner.table, scope), owner.target.sink?.key ?? key, schema));
  if (own?.created || isMode(owner, "replace")) return own?.created ?? own?.selected;
  const others = [
    ...catalog.secondSinks.get(key).map(({ built }) => analyseTable(built.table, scope)),
    ...catalog.looseSinks.get(key).map(({ path }) => analyseDefinitions(path, scope)),
  ];
  const definitions: Names[] = [];
  for (const scripts of others) definitions.push((yield* follow(scripts, key, schema)).created);
  const [first, ...rest] = definitions.filter(Boolean);
  if (first) return rest.every((names) => names!.join() === first.join()) ? first : undefined;
  return isMode(owner, "append") || isMode(owner, "replace_partition") ? own?.selected : undefined;
}

function isMode(built: Built | undefined, mode: string): boolean {
  return built?.table.settings.writeMode === mode;
}

/** The columns that a session's scripts leave a table with, and those of their last bare query. */
function* follow(
  scripts: readonly ScriptAnalysis[],
  key: string,
  schema: SchemaLookup,
): Steps<{ created: Names; selected: Names }> {
  const created = new Map<string, Names>();
  let selected: Names;
  for (const { lineage } of scripts) {
    const { outputs, result } = yield* analyseColumnsInSteps(
      lineage.script,
      (use) => created.get(use.key) ?? schema(use),
    );
    // The analyser follows an ALTER only within the script that creates the table.
    for (const { key, role } of lineage.mentions) if (role === "alter" || role === "drop") created.delete(key);
    // Another branch of a template may give other columns.
    const isSure = lineage.sketch.alternatives.length === 0;
    for (const output of outputs)
      if (output.complete) created.set(output.table.key, isSure ? namesOf(output) : undefined);
    selected = result?.complete && isSure ? namesOf(result) : undefined;
  }
  return { created: created.get(key), selected };
}

/** An unknown template value may be any number of columns. */
function namesOf({ columns }: Output): Names {
  const names = columns.map(({ name }) => name);
  return names.some((name) => name.includes(HOLE_PREFIX)) ? undefined : names;
}
