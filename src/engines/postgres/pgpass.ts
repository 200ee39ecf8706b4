import path from "node:path";
import type { Machine } from "../../model/driver";

const FIELD = String.raw`((?:\\.|[^:\\])*)`;
const ENTRY = new RegExp(`^${Array(5).fill(FIELD).join(":")}`);

/** The password that libpq's password file has for a host, port, database and user. */
export function passwordOnFile(wanted: readonly string[], machine: Machine): string | undefined {
  const { env, isWindows } = machine;
  const [folder, name] = isWindows ? [env.APPDATA, "postgresql/pgpass.conf"] : [env.HOME, ".pgpass"];
  const file = env.PGPASSFILE || (folder && path.join(folder, name));
  const text = file && machine.readPrivateText(file);
  if (!text) return undefined;
  const unescape = (field: string): string => field.replace(/\\(.)/g, "$1");
  for (const line of text.split(/\r?\n/)) {
    const fields = ENTRY.exec(line)?.slice(1);
    if (fields && wanted.every((value, index) => fields[index] === "*" || unescape(fields[index]!) === value)) {
      return unescape(fields[4]!);
    }
  }
  return undefined;
}
