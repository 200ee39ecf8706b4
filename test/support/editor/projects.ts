import { spawnSync } from "node:child_process";
import path from "node:path";

/** A config on a SQLite file. */
export function sqliteConfig(tables, rest = {}) {
  const connections = { local: { type: "sqlite", path: "local.db" }, ...rest.connections };
  return { defaults: { conn_id: "local" }, problems: { "no-checks": "off" }, ...rest, connections, tables };
}

/** SQL that rebuilds a table, so that it can run any number of times. */
export const rebuild = (table, query) => `DROP TABLE IF EXISTS ${table};\nCREATE TABLE ${table} AS\n${query};\n`;

/** Runs the CLI beside the editor, as a terminal or a scheduler would, and gives its JSON. */
export function tollkeeper(root, ...args) {
  const cli = path.join(BUNDLE_DIRECTORY, "cli.js");
  const { stdout, stderr } = spawnSync(process.execPath, [cli, ...args, "--format=json"], {
    cwd: root,
    encoding: "utf8",
  });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function signalsOf(root, table) {
  return tollkeeper(root, "signals", "list").signals.filter((signal) => signal.table === table);
}
