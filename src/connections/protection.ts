import fs from "node:fs";
import path from "node:path";
import { engineNamed } from "../engines/registry";
import type { ConnectionSettings, DatabaseIdentity } from "../model/connection";
import type { Machine } from "../model/driver";

/** A socket's folder, or a name of the loopback address. */
const THIS_MACHINE = /^(\/.*|localhost|::1|127(\.\d+){3}|0\.0\.0\.0)$/;

/** Whether a run asks before it writes to `database`, where the settings lead. Another schema is no other database. */
export function isProtected(settings: ConnectionSettings, database: DatabaseIdentity, machine: Machine): boolean {
  const own = placeOf(database, machine);
  const isHere = (other: ConnectionSettings): boolean => {
    try {
      const place = placeOf(engineNamed(other.type).driver(other, machine).identity, machine);
      return place.every((part, index) => part === own[index] || part === undefined || own[index] === undefined);
    } catch {
      // Settings that are not valid do not show that they mean another database.
      return true;
    }
  };
  return settings.protected || (settings.protectedPlaces ?? []).some(isHere);
}

/** The same for every spelling that can be told without connecting. A connection with no database reaches them all. */
function placeOf({ engine, host, port, database, path: file }: DatabaseIdentity, { root }: Machine): unknown[] {
  const absolute = file === undefined ? undefined : path.resolve(root, file);
  return [
    engine,
    host?.replace(/\.$/, "").replace(THIS_MACHINE, "localhost"),
    port,
    database?.toLowerCase(),
    absolute !== undefined && fs.existsSync(absolute) ? fs.realpathSync.native(absolute) : absolute,
  ];
}
