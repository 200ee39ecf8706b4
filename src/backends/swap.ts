import * as z from "zod";
import type { Site } from "../model/backend";
import { sqlName } from "../sql/names";
import { defineBackend } from "./definition";
import { qualifiedName, siblingName, type LiveTable } from "./live-table";
import { execute, refusal } from "./site";
import { mayCreate, statementsOf } from "./write";
import type { Swap, SwapEngine } from "./swap-engine";

export const swap = defineBackend({
  schema: z.strictObject({
    type: z.literal("swap").describe("Writes and checks a copy of the table, and then puts its rows in place."),
  }),
  engines: ["sqlite", "postgres", "mysql", "trino", "snowflake"],
  stagesElsewhere: true,

  objection(write, table) {
    const load = statementsOf(write, table).find(({ found }) => /^copy\s+into\b/i.test(found.text));
    if (table.engine.name !== "snowflake" || !load) return undefined;
    return {
      message: "a clone does not remember which files COPY INTO has loaded, so it would load them again",
      at: load.at,
    };
  },

  create(_options, write, table) {
    const engine = table.engine.swap!;
    const canCreate = mayCreate(write, table);
    return {
      needsOneSession: false,
      async stage(site) {
        const names = swapAt(site, table);
        await clear(names);
        const columns = await engine.columns(names, names.live);
        await refuseObstacles(engine, names, columns.length > 0);
        if (columns.length > 0) await engine.copy(names, names.live);
        else if (!canCreate) throw refusal("swap", `${site.table} does not exist, and the SQL does not create it`);
        return { target: names.stage, notes: { columns: columns.join(", ") } };
      },
      async seal(site, { notes }) {
        const names = swapAt(site, table);
        const columns = (await engine.columns(names, names.stage)).join(", ");
        if (!columns) throw refusal("swap", `the write left no table ${names.stage}`);
        if (!notes?.columns) return;
        if (columns !== notes.columns) {
          throw refusal(
            "swap",
            `the write changes the columns from (${notes.columns}) to (${columns}); use "transaction"`,
          );
        }
        if (canCreate && engine.keepsStage) await restoreDefinition(engine, names);
      },
      async publish(site, { notes }) {
        const names = swapAt(site, table);
        await (notes?.columns ? engine.replace(names) : engine.rename(names, names.stage, names.live));
        await clear(names);
      },
      discard: (site) => clear(swapAt(site, table)),
    };
  },
});

function swapAt(site: Site, table: LiveTable): Swap {
  const { dialect } = table;
  const live = sqlName(qualifiedName(table), dialect);
  return { site, dialect, live, stage: siblingName(table, "stage"), spare: siblingName(table, "spare") };
}

function clear({ site, stage, spare }: Swap): Promise<void> {
  return execute(site, `DROP TABLE IF EXISTS ${stage}`, `DROP TABLE IF EXISTS ${spare}`);
}

async function refuseObstacles(engine: SwapEngine, names: Swap, exists: boolean): Promise<void> {
  const obstacles = await engine.obstacles(names, exists);
  if (obstacles.length === 0) return;
  throw refusal(
    "swap",
    `${names.site.table} has ${obstacles.join(" and ")}; use "transaction" where the engine has it`,
  );
}

/** The write may have dropped the stage and made its own, without the live table's indexes, defaults and grants. */
async function restoreDefinition(engine: SwapEngine, names: Swap): Promise<void> {
  await engine.rename(names, names.stage, names.spare);
  await engine.copy(names, names.spare);
  await execute(names.site, `DROP TABLE ${names.spare}`);
}
