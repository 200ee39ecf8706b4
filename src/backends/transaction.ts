import * as z from "zod";
import type { Site } from "../model/backend";
import { displayName, quoteIdentifier, type TableName } from "../sql/names";
import { defineBackend, type Objection } from "./definition";
import { catalogLiteral, type LiveTable } from "./live-table";
import { execute, refusal, rowsOf, valuesOf } from "./site";
import { findAll, statementsOf, type Write } from "./write";

/** On MySQL nearly everything else commits, or leaves a setting that the checks would run under. */
const PLAIN_DML = /^[(\s]*(insert|update|delete|replace|select|with)\b|^set\s+@\w+\s*:?=[^,]*$/i;

export const transaction = defineBackend({
  schema: z.strictObject({
    type: z.literal("transaction").describe("Writes and checks inside one transaction, and publishes by committing."),
  }),
  engines: ["postgres", "sqlite", "mysql"],
  stagesElsewhere: false,
  opensTransaction: true,
  hidesStage: () => "only the writing session sees inside its transaction",

  objection(write, table) {
    if (write.kind !== "sql")
      return { message: `it takes SQL only, since a ${write.kind} cannot join its transaction` };
    const control = findAll(write, ({ lineage }) => lineage.transactionControl);
    const own = control.find(({ found }) => found.action !== "savepoint");
    if (own) return { message: "the SQL begins or ends a transaction of its own", at: own.at };
    return table.engine.name === "mysql" ? implicitCommit(write, table) : undefined;
  },

  create: (_options, write, table) => ({
    needsOneSession: true,
    async stage(site) {
      if (table.engine.name === "mysql") await requireInnoDb(site, write, table);
      await execute(site, table.engine.name === "sqlite" ? "BEGIN IMMEDIATE" : "BEGIN");
      return { target: site.table };
    },
    seal: (site) => showAsToAReader(site, table),
    async publish(site) {
      if (!(await site.session.inTransaction())) throw new Error("The transaction was rolled back before its commit.");
      await execute(site, "COMMIT");
    },
    discard: ({ session }) => session.reset(),
  }),
});

function implicitCommit(write: Write, table: LiveTable): Objection | undefined {
  const other = statementsOf(write, table).find(({ found }) => !PLAIN_DML.test(found.text));
  return other && { message: "on MySQL anything but plain DML can commit before the checks", at: other.at };
}

async function requireInnoDb(site: Site, write: Write, { dialect }: LiveTable): Promise<void> {
  const written: TableName[] = findAll(write, ({ lineage }) => lineage.sinks).map(({ found }) => found.name);
  for (const name of written) {
    const schema = name.parts.length > 1 ? catalogLiteral(name.parts.at(-2)!, dialect) : "DATABASE()";
    const [engine] = await valuesOf(
      site,
      `SELECT COALESCE(engine, 'a view') FROM information_schema.tables
       WHERE table_schema = ${schema} AND table_name = ${catalogLiteral(name.parts.at(-1)!, dialect)}`,
    );
    if (engine === undefined) throw refusal("transaction", `${displayName(name)} does not exist; create it first`);
    if (engine !== "InnoDB") {
      throw refusal("transaction", `only InnoDB can roll back, and ${displayName(name)} is ${engine}; use "swap"`);
    }
  }
}

/** Fires what is deferred to the commit, and forgets the script's settings and temporary tables. */
async function showAsToAReader(site: Site, { engine, dialect }: LiveTable): Promise<void> {
  if (engine.name === "postgres") {
    await execute(site, "SET CONSTRAINTS ALL IMMEDIATE", "CLOSE ALL");
    await execute(site, "SET SESSION AUTHORIZATION DEFAULT", "RESET ALL", "DISCARD TEMP");
  }
  if (engine.name !== "sqlite") return;
  for (const [type, name] of await rowsOf(
    site,
    "SELECT type, name FROM sqlite_temp_schema WHERE type IN ('table', 'view')",
  )) {
    if (name === "sqlite_sequence") continue;
    await execute(site, `DROP ${String(type)} temp.${quoteIdentifier(String(name), dialect)}`);
  }
}
