import type { Site } from "../model/backend";
import type { Operation, PlannedStatement } from "../model/plan";
import { EngineError } from "../model/session";
import type { Lease } from "../signals/leases";
import { runCommand } from "./command/run";
import type { Passage } from "./passage";
import { PlacedError } from "./task-log";

/** Runs the user's SQL, command or function so that it writes `target`. */
export async function perform(
  passage: Passage,
  lease: Lease,
  operation: Operation,
  site: Site,
  target: string,
): Promise<void> {
  switch (operation.kind) {
    case "sql":
      for (const statement of operation.statements(target)) await execute(statement, site);
      return;
    case "command":
      return runCommand(passage, lease, { argv: operation.argv(target), directory: operation.directory }, site.signal);
    case "function":
      return operation.run(target, site.session, site.signal);
    case "strategy":
      return operation.redirecting(target, (redirected) => perform(passage, lease, redirected, site, target));
  }
}

/** What a dry run shows of it. */
export function describeOperation(operation: Operation, target: string): string | undefined {
  switch (operation.kind) {
    case "sql":
      return operation
        .statements(target)
        .map(({ sql }) => (sql.includes("--", sql.lastIndexOf("\n")) ? `${sql}\n;` : `${sql};`))
        .join("\n");
    case "command":
      return JSON.stringify(operation.argv(target));
    case "function":
      return undefined;
    case "strategy":
      return describeOperation(operation.original, target);
  }
}

async function execute(statement: PlannedStatement, { session, signal }: Site): Promise<void> {
  signal.throwIfAborted();
  try {
    await session.execute(statement.sql, { signal });
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    throw new PlacedError(statement.explain?.(error.message) ?? error, statement.locate(error.offset ?? 0));
  }
}
