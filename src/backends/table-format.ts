import type { Site } from "../model/backend";
import { EngineError } from "../model/session";
import type { Objection } from "./definition";
import type { LiveTable } from "./live-table";
import { refusal, rowsOf } from "./site";
import { redefinitions, type Write } from "./write";

export function redefinitionObjection(write: Write, table: LiveTable): Objection | undefined {
  const [first] = redefinitions(write, table);
  return (
    first && { message: "it stages changes to the rows of a table that exists, not a CREATE or a DROP", at: first.at }
  );
}

/** Refuses unless Spark knows the table as one of this format. */
export async function requireFormat(site: Site, format: "iceberg" | "delta"): Promise<void> {
  const description = await rowsOf(site, `DESCRIBE TABLE EXTENDED ${site.table}`).catch((error: unknown) => {
    const isAbsent = error instanceof EngineError && error.message.includes("TABLE_OR_VIEW_NOT_FOUND");
    throw isAbsent ? refusal(format, `${site.table} does not exist; create it first, with USING ${format}`) : error;
  });
  const provider = description.findLast(([label]) => label === "Provider")?.[1];
  if (String(provider).toLowerCase() !== format) throw refusal(format, `${site.table} is not stored USING ${format}`);
}
