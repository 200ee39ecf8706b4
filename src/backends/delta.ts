import * as z from "zod";
import type { Site } from "../model/backend";
import { defineBackend } from "./definition";
import { siblingName } from "./live-table";
import { execute, refusal, rowsOf, valuesOf } from "./site";
import { redefinitionObjection, requireFormat } from "./table-format";

export const delta = defineBackend({
  schema: z.strictObject({
    type: z
      .literal("delta")
      .describe("Writes and checks a shallow clone of a Delta table, and overwrites it from that."),
  }),
  engines: ["spark"],
  stagesElsewhere: true,
  objection: redefinitionObjection,

  create(_options, _write, table) {
    const clone = siblingName(table, "stage");
    const dropClone = (site: Site): Promise<void> => execute(site, `DROP TABLE IF EXISTS ${clone}`);
    return {
      needsOneSession: false,
      async stage(site) {
        await requireFormat(site, "delta");
        await dropClone(site);
        const version = await versionOf(site);
        await execute(site, `CREATE TABLE ${clone} SHALLOW CLONE ${site.table} VERSION AS OF ${version}`);
        return { target: clone, notes: { version } };
      },
      async seal(site) {
        const [before, after] = [await schemaOf(site, site.table), await schemaOf(site, clone)];
        if (before !== after) throw refusal("delta", `the write changes the columns from (${before}) to (${after})`);
      },
      async publish(site, { notes }) {
        if ((await versionOf(site)) !== notes?.version) throw refusal("delta", `${site.table} was changed meanwhile`);
        // A dynamic overwrite would keep the partitions that the write has emptied.
        await execute(site, "SET spark.sql.sources.partitionOverwriteMode = static");
        await execute(site, `INSERT OVERWRITE ${site.table} SELECT * FROM ${clone}`);
        await dropClone(site);
      },
      discard: dropClone,
    };
  },
});

async function versionOf(site: Site): Promise<string> {
  return (await valuesOf(site, `DESCRIBE HISTORY ${site.table} LIMIT 1`))[0]!;
}

async function schemaOf(site: Site, table: string): Promise<string> {
  const columns = await rowsOf(site, `DESCRIBE QUERY SELECT * FROM ${table}`);
  return columns.map(([name, type]) => `${String(name)} ${String(type)}`).join(", ");
}
