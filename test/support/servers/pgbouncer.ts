import fs from "node:fs";
import path from "node:path";
import { queryPostgres } from "./postgres";
import { folderWith, freePort, serverDirectory, startServer } from "./process";

const folder = folderWith(["pgbouncer"], "/usr/sbin");

/** Under CI the tests are never skipped, so there a missing program fails them. */
export const skipsPgBouncer = !folder && !process.env.CI;
export const NO_PGBOUNCER = "These tests need pgbouncer. Install it, as with `apt-get install pgbouncer`.";

/** A PgBouncer on a free loopback port, before every database of the PostgreSQL on `serverPort`. */
export async function startPgBouncer(serverPort: number, settings: Record<string, string | number>) {
  if (!folder) throw new Error(NO_PGBOUNCER);
  const directory = serverDirectory("pgbouncer");
  const port = await freePort();
  const all = { listen_addr: "127.0.0.1", listen_port: port, unix_socket_dir: "", auth_type: "any", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
  const file = path.join(directory, "pgbouncer.ini");
  const databases = `* = host=127.0.0.1 port=${serverPort} user=postgres`;
  fs.writeFileSync(file, ["[databases]", databases, "[pgbouncer]", ...lines, ""].join("\n"));
  fs.chmodSync(directory, 0o755);

  // It will not run as root.
  const user = process.getuid?.() === 0 ? ["-u", "nobody"] : [];
  const stop = await startServer(path.join(folder, "pgbouncer"), [...user, file], {
    probe: () => queryPostgres(`postgres://postgres@127.0.0.1:${port}/postgres`, "SELECT 1"),
  });
  return {
    /** The same database's URL by way of the pooler. */
    before: (url: string) => url.replace(`:${serverPort}/`, `:${port}/`),
    async stop() {
      await stop();
      fs.rmSync(directory, { recursive: true, force: true });
    },
  };
}
