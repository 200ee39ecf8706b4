import type { TableFormats } from "../../backends/engine";
import { refusal } from "../../backends/site";
import type { IsolatingBackend, Site } from "../../model/backend";
import { quoteIdentifier, quoteString } from "../../sql/names";
import { fullName, siblingName, type LiveTable } from "../../writes/live-table";
import { execute, valuesOf } from "../../writes/queries";
import { detailsOf, OVERWRITE_ALL, tables } from "./tables";

const BRANCH = "tollkeeper_stage";

export const formats: TableFormats = { iceberg, delta };

function iceberg(table: LiveTable): IsolatingBackend {
  const live = fullName(table);
  const dropBranch = (site: Site): Promise<void> =>
    execute(site, `ALTER TABLE ${live} DROP BRANCH IF EXISTS ${BRANCH}`);
  return {
    needsOneSession: false,
    async stage(site) {
      await requireFormat(site, "iceberg");
      await dropBranch(site);
      await execute(site, `ALTER TABLE ${live} CREATE BRANCH ${BRANCH}`);
      return { target: `${live}.branch_${BRANCH}` };
    },
    seal: () => Promise.resolve(),
    async publish(site) {
      // Iceberg refuses this if main has moved since the branch was made.
      const name = quoteString(live, table.dialect);
      await execute(site, `CALL ${await catalogOf(site, table)}.system.fast_forward(${name}, 'main', '${BRANCH}')`);
      await dropBranch(site);
    },
    discard: dropBranch,
  };
}

function delta(table: LiveTable): IsolatingBackend {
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
      const [before, after] = [await columnsOf(site, site.table), await columnsOf(site, clone)];
      if (before !== after) throw refusal("delta", `the write changes the columns from (${before}) to (${after})`);
    },
    async publish(site, { notes }) {
      if ((await versionOf(site)) !== notes?.version) throw refusal("delta", `${site.table} was changed meanwhile`);
      await execute(site, OVERWRITE_ALL, `INSERT OVERWRITE ${site.table} SELECT * FROM ${clone}`);
      await dropClone(site);
    },
    discard: dropClone,
  };
}

async function requireFormat(site: Site, format: keyof TableFormats): Promise<void> {
  const details = await detailsOf(site, site.table);
  if (!details) throw refusal(format, `${site.table} does not exist; create it first, with USING ${format}`);
  const provider = String(details.get("Provider")).toLowerCase();
  if (provider !== format) throw refusal(format, `${site.table} is not stored USING ${format}`);
}

async function catalogOf(site: Site, { name, dialect }: LiveTable): Promise<string> {
  const [catalog] = name.parts.length > 2 ? [name.parts[0]!.text] : await valuesOf(site, "SELECT current_catalog()");
  return quoteIdentifier(catalog!, dialect);
}

async function versionOf(site: Site): Promise<string> {
  return (await valuesOf(site, `DESCRIBE HISTORY ${site.table} LIMIT 1`))[0]!;
}

async function columnsOf(site: Site, table: string): Promise<string | undefined> {
  return (await tables.inspect(site, table))?.columns.map(({ name, type }) => `${name} ${type}`).join(", ");
}
