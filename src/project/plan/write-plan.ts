import type { LiveTable } from "../../backends/live-table";
import { redirect } from "../../backends/redirect";
import { backendObjection, createBackend, opensTransaction, stagesElsewhere } from "../../backends/schema";
import { commandWrite, sqlWrite, type Write } from "../../backends/write";
import { csvTable } from "../../model/csv";
import type { Operation, WritePlan } from "../../model/plan";
import { Refusal } from "../../model/refusal";
import { liveTable } from "../entries/backend-findings";
import type { Links } from "../table";
import { commandLine } from "./command-line";
import { placed } from "./selection";
import type { Setting } from "./setting";
import { userStatements, withWriteMode } from "./statements";

/** Undefined when something else loads the table. */
export function planWrite(setting: Setting, { otherWrites }: Links): WritePlan | undefined {
  const { project, table, context } = setting;
  const operation = operationOf(setting);
  // The script is trusted to stay within its own context in every table that it writes.
  const otherTables = otherWrites.map(({ table, replacesWhole }) => {
    return { table, context, replacesWhole, lockName: project.table(table)!.key };
  });
  return operation && { taskId: table.ids.write, operation, otherTables, isolation: isolationOf(setting, operation) };
}

function operationOf(setting: Setting): Operation | undefined {
  const { project, table, render, file } = setting;
  const { command, backend } = table.settings;
  if (command) {
    const argv = commandLine(command, render, (index) => table.placeOf("command", index));
    const spelt = (target: string): string => (file !== undefined && target === csvTable(file) ? file : target);
    return { kind: "command", directory: project.root, argv: (target) => argv(spelt(target)) };
  }
  if (table.scripts.length === 0) return undefined;

  const written = userStatements(project, table, render);
  if (written.length === 0) {
    throw new Refusal("project", placed(project, table.placeOf(), `The SQL of ${table.name} has no statement to run.`));
  }
  const statements = withWriteMode(written, setting, opensTransaction(backend));
  const isRedirected = (target: string): boolean => stagesElsewhere(backend) && target !== table.sqlName;
  return {
    kind: "sql",
    statements: (target) =>
      isRedirected(target) ? redirect(statements, liveTable(table, setting.engine), target) : statements,
  };
}

function isolationOf(setting: Setting, operation: Operation): WritePlan["isolation"] {
  const { project, table } = setting;
  const spec = table.settings.backend;
  if (spec.type === "passthrough") return undefined;

  // `check` has judged the SQL already, but this is the text that will run.
  const live = liveTable(table, setting.engine);
  const write = writeOf(operation, table.sqlName, live);
  const objection = backendObjection(spec, write, live);
  if (objection)
    throw new Refusal("project", placed(project, table.placeOf("backend"), `${objection.message} (cannot-run)`));
  const backend = createBackend(spec.type === "csv" ? { ...spec, path: setting.file! } : spec, write, live);
  return backend && { backend, publishTaskId: table.ids.publish };
}

function writeOf(operation: Operation, sqlName: string, live: LiveTable): Write {
  if (operation.kind === "function" || operation.kind === "strategy") return { kind: "function", isRedirected: true };
  if (operation.kind === "command") return commandWrite(operation.argv("{table}"));
  return sqlWrite(
    operation.statements(sqlName).map(({ sql }) => sql),
    live,
  );
}
