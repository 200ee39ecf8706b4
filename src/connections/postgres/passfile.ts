import fs from "node:fs";
import path from "node:path";
import type { Surroundings } from "../driver";

const FIELD = String.raw`((?:\\.|[^:\\])*)`;
const ENTRY = new RegExp(`^${Array(5).fill(FIELD).join(":")}`);
const READABLE_BY_OTHERS = 0o077;

/** The password that libpq's password file has for a host, port, database and user. */
export function passwordOnFile(wanted: readonly string[], env: Surroundings["env"]): string | undefined {
  const isWindows = process.platform === "win32";
  const [folder, name] = isWindows ? [env.APPDATA, "postgresql/pgpass.conf"] : [env.HOME, ".pgpass"];
  const file = env.PGPASSFILE || (folder && path.join(folder, name));
  const stats = file ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
  if (!file || !stats?.isFile() || (!isWindows && stats.mode & READABLE_BY_OTHERS)) return undefined;
  const unescape = (field: string): string => field.replace(/\\(.)/g, "$1");
  for (const line of new TextDecoder().decode(fs.readFileSync(file)).split(/\r?\n/)) {
    const fields = ENTRY.exec(line)?.slice(1);
    if (fields && wanted.every((value, index) => fields[index] === "*" || unescape(fields[index]!) === value)) {
      return unescape(fields[4]!);
    }
  }
  return undefined;
}
