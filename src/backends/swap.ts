import * as z from "zod";
import type { Site, Stage } from "../model/backend";
import { isSameTally, tallyOf, type Tally } from "../writes/census";
import { columnNamed } from "../writes/columns";
import { additions } from "../writes/insert";
import { columnName, fullName, siblingName } from "../writes/live-table";
import { objectionAt } from "../writes/objection";
import { execute } from "../writes/queries";
import { resolve } from "../writes/resolve";
import type { TableColumn } from "../writes/table-sql";
import { defineBackend } from "./definition";
import type { BackendTable } from "./engine";
import { refusal } from "./site";
import type { Swap } from "./swap-engine";
import { redefines, type Write } from "./write";

/** The live table when it was copied. */
interface Copied {
  readonly columns: readonly TableColumn[];
  readonly tally: Tally;
}

export const swap = defineBackend({
  schema: z.strictObject({
    type: z.literal("swap").describe("Writes and checks a copy of the table, and then puts its rows in place."),
  }),
  worksOn: ({ swap }) => swap !== undefined,
  stagesElsewhere: true,

  objection(_write, { engine }, steps) {
    for (const step of steps) {
      const cause = engine.swap!.objection?.(step.statement.sql);
      if (cause) return objectionAt(step, cause);
    }
    return undefined;
  },

  create(_options, write, table) {
    const namesOf = (site: Site, { target, notes }: Stage): Swap => ({
      site,
      live: notes!.live!,
      stage: target,
      isShared: write.kind === "command" || (site.checker !== undefined && site.checker.user === undefined),
    });
    const clear = (site: Site, { target, notes }: Stage): Promise<void> =>
      execute(site, `DROP TABLE IF EXISTS ${target}`, `DROP TABLE IF EXISTS ${notes!.spare}`);
    return {
      needsOneSession: false,
      async stage(site) {
        const { table: live, steps } = await resolve(site, table, write.kind === "sql" ? write.statements : []);
        const stage = {
          target: siblingName(live, "stage"),
          notes: { live: fullName(live), spare: siblingName(live, "spare") },
        };
        await clear(site, stage);
        const copied = await copy(namesOf(site, stage), table, write);
        const mayCreate = write.kind !== "sql" || write.createsMissing || steps.some((step) => redefines(step, live));
        if (!copied && !mayCreate)
          throw refusal("swap", `${site.table} does not exist, and the SQL does not create it`);
        return { ...stage, notes: { ...stage.notes, ...(copied && { copied: JSON.stringify(copied) }) } };
      },
      created: async (site, stage) => table.engine.swap!.hide?.(namesOf(site, stage)),
      async seal(site, stage) {
        await addedColumns(namesOf(site, stage), table, copiedIn(stage));
        if (write.kind !== "sql") await table.engine.swap!.hide?.(namesOf(site, stage));
      },
      async publish(site, stage) {
        const [names, copied] = [namesOf(site, stage), copiedIn(stage)];
        // In the checks' time zone, the same rows would have another digest.
        await site.session.reset();
        await (copied ? putRowsInPlace(names, table, copied) : table.engine.swap!.rename(names));
        await site.session.reset();
        await clear(site, stage);
      },
      discard: clear,
    };
  },
});

function copiedIn({ notes }: Stage): Copied | undefined {
  return notes?.copied === undefined ? undefined : (JSON.parse(notes.copied) as Copied);
}

/** Undefined when there is no live table yet. */
async function copy(names: Swap, table: BackendTable, write: Write): Promise<Copied | undefined> {
  const { site, live, stage } = names;
  const { swap, tables } = table.engine;
  const script = write.kind === "sql" ? write.statements.map(({ sql }) => sql).join(";\n") : undefined;
  const obstacles = await swap!.obstacles(names, script);
  if (obstacles.length > 0) {
    throw refusal("swap", `${site.table} has ${obstacles.join(" and ")}; use "transaction" where the engine has it`);
  }
  const columns = (await tables.inspect(site, live))?.columns;
  if (!columns) return undefined;
  await swap!.copy(names);
  return { columns, tally: await tallyOf(site, table, stage, namesIn(columns)) };
}

/** The stage's columns that the live table lacks. Any other difference is refused. */
async function addedColumns(
  { site, stage }: Swap,
  { engine }: BackendTable,
  copied: Copied | undefined,
): Promise<TableColumn[]> {
  const columns = (await engine.tables.inspect(site, stage))?.columns;
  if (!columns) throw refusal("swap", `the write left no table ${stage}`);
  const before = copied?.columns ?? columns;
  if (before.every(({ name, type }) => columnNamed(columns, name)?.type === type)) {
    return columns.filter(({ name }) => !columnNamed(before, name));
  }
  const [from, to] = [before, columns].map((list) => list.map(({ name, type }) => `${name} ${type}`).join(", "));
  throw refusal(
    "swap",
    `the write changes the columns from (${from}) to (${to}); run it once with the backend "passthrough"`,
  );
}

/** G12: the table stays, with all that is attached to it, and only if nobody else has written it since it was copied. */
async function putRowsInPlace(names: Swap, table: BackendTable, copied: Copied): Promise<void> {
  const { site, live, stage } = names;
  const { tables } = table.engine;
  const swap = table.engine.swap!;
  const { rollsBack = false, columns: present = [] } = (await tables.inspect(site, live)) ?? {};
  const added = await addedColumns(names, table, copied);
  const alterations = swap.replace ? [] : additions({ table, target: live }, added);
  const holdsDdl = tables.transactions?.holdsDdl === true;

  await execute(site, ...(holdsDdl ? [] : alterations), ...swap.lock(names, rollsBack));
  const isAsCopied =
    namesIn(present).join() === namesIn(copied.columns).join() &&
    isSameTally(await tallyOf(site, table, live, namesIn(copied.columns)), copied.tally);
  if (!isAsCopied) throw refusal("swap", `another writer has changed ${site.table} since it was copied; run it again`);
  if (swap.replace) return swap.replace(names);

  const all = namesIn([...copied.columns, ...added]);
  const columns = all.map((name) => ({ name: columnName(name, table) }));
  await execute(site, ...(holdsDdl ? alterations : []));
  await tables.rebuild.refill(site, { table: live, source: stage, columns, rollsBack, staysReadable: true });
  await swap.carryOver?.(names);
  if (!rollsBack) return;
  if (
    swap.mayHideTriggers &&
    !isSameTally(await tallyOf(site, table, live, all), await tallyOf(site, table, stage, all))
  ) {
    throw refusal("swap", `a trigger on ${site.table} changes its rows as they are written; use "transaction"`);
  }
  await execute(site, "COMMIT");
}

function namesIn(columns: readonly TableColumn[]): string[] {
  return columns.map(({ name }) => name);
}
