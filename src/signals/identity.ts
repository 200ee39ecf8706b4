import fs from "node:fs";
import path from "node:path";
import type { DatabaseIdentity } from "../model/connection";

/** Completes what a project knows of a database with what tells it from other projects' databases in the same store. */
export function identityInStore(database: DatabaseIdentity, root: string, storeFile?: string): DatabaseIdentity {
  if (database.path === undefined) return { ...database, searchPath: database.searchPath ?? database.schema };
  const file = withoutLinks(path.resolve(root, database.path));
  const fromStore = storeFile && path.relative(path.dirname(withoutLinks(storeFile)), file).replaceAll(path.sep, "/");
  return { ...database, file, fromStore };
}

/** The file and its folders need not exist yet. */
function withoutLinks(file: string): string {
  if (fs.existsSync(file)) return fs.realpathSync(file);
  return path.dirname(file) === file ? file : path.join(withoutLinks(path.dirname(file)), path.basename(file));
}
