import { displayName } from "../sql/names";
import type { Objection } from "./definition";
import { isLive, type LiveTable } from "./live-table";
import { findAll, liveMentions, statementsOf, type Write } from "./write";

/** Statistics are the one kind of upkeep that nobody misses after a publish. */
const STATISTICS = /^(analy[sz]e|vacuum|optimize)\b/i;

/** What would write the live table and then have an untouched copy audited, or would be lost with the stage. */
export function stagingObjection(write: Write, table: LiveTable): Objection | undefined {
  if (write.kind !== "sql") {
    if (write.isRedirected) return undefined;
    return write.kind === "command"
      ? { message: "the command has no {table}, so it would write the live table" }
      : { message: "the operator's strategy does not redirect it, so it would write the live table" };
  }
  return hiddenWrite(write, table) ?? lastingReference(write, table) ?? lostDefinition(write, table);
}

function hiddenWrite(write: Extract<Write, { kind: "sql" }>, table: LiveTable): Objection | undefined {
  const hiding = write.scripts.findIndex(({ lineage }) => !lineage.allSinksKnown);
  if (hiding >= 0) {
    const span = write.scripts[hiding]!.lineage.problems[0]?.span;
    return { message: "not all of the SQL's writes can be seen", at: span && { script: hiding, span } };
  }
  const sinks = findAll(write, ({ lineage }) => [...lineage.sinks, ...lineage.dropped]);
  if (!sinks.some(({ found }) => isLive(found, table)))
    return { message: "the SQL's write to the table cannot be seen" };

  // With a default database that is not known here, `db.s.t` may be `s.t`.
  const live = `.${table.key}`.toLowerCase();
  const mayBeLive = (key: string): boolean => key.endsWith(live) || live.endsWith(key);
  const twin = sinks.find(({ found }) => !isLive(found, table) && mayBeLive(`.${found.key}`.toLowerCase()));
  return twin && { message: `${displayName(twin.found.name)} may be the live table under another name`, at: twin.at };
}

function lastingReference(write: Write, table: LiveTable): Objection | undefined {
  const [lasting] = findAll(write, ({ lineage }) =>
    lineage.sinks.filter(
      (sink) => (sink.object === "view" || sink.onlyDefined) && [sink, ...sink.reads].some((use) => isLive(use, table)),
    ),
  );
  return lasting && { message: "this view or routine would go on referring to the staged table", at: lasting.at };
}

function lostDefinition(write: Write, table: LiveTable): Objection | undefined {
  const statements = statementsOf(write, table);
  const lost = liveMentions(write, table).find(({ found, at }) => {
    if (found.role !== "alter" && found.role !== "maintain") return false;
    const statement = statements.findLast((one) => one.at.script === at.script && one.at.span.start <= at.span.start);
    return !STATISTICS.test(statement?.found.text ?? "");
  });
  return lost && { message: "a publish carries over rows, not changes to columns, indexes or grants", at: lost.at };
}
