import { createHash } from "node:crypto";
import path from "node:path";
import type { Driver } from "../../model/driver";

/**
 * The connection of a table that is a CSV file: a temporary SQLite database that reads each file that a query names.
 * The lock is not beside the file, whose folder may be read-only or another one in each context.
 */
export const csvDriver: Driver = (settings, { root, files }) => {
  const name = createHash("sha256").update(settings.path!).digest("hex").slice(0, 16);
  const lockFile = path.join(root, ".tollkeeper", "locks", name);
  return {
    settings,
    identity: { engine: "csv", path: settings.path },
    hasLocks: true,
    capacity: 1,
    files,
    // Each file has a connection of its own, so a host that was kept would sit idle.
    async connect() {
      const { connectHost } = await import("./runtime");
      return { ...(await connectHost({ kind: "csv", lockFile }, root)), recycle: undefined };
    },
  };
};
