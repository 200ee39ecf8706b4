import fs from "node:fs";
import path from "node:path";
import { writeFiles } from "../scratch";
import { freePort, fromConda, serverDirectory, startServer } from "./process";

const PLUGINS = ["memory", "iceberg", "tpch"];

export type TrinoServer = Awaited<ReturnType<typeof startTrino>>;

/** A Trino of the test's own on a free loopback port, with the catalogs `memory`, `iceberg` and `tpch`. */
export async function startTrino() {
  const prefix = fromConda("trino", ["trino-server=434"]);
  const home = path.join(prefix, "opt", "trino-server");
  const directory = serverDirectory("trino");
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;

  writeFiles(directory, {
    "etc/config.properties": properties({
      "node.environment": "test",
      "node.bind-ip": "127.0.0.1",
      "node.internal-address": "127.0.0.1",
      "http-server.http.port": port,
      "http-server.log.enabled": false,
      "discovery.uri": origin,
      "plugin.dir": path.join(directory, "plugin"),
    }),
    "etc/catalog/memory.properties": properties({ "connector.name": "memory" }),
    "etc/catalog/tpch.properties": properties({ "connector.name": "tpch" }),
    "etc/catalog/iceberg.properties": properties({
      "connector.name": "iceberg",
      "iceberg.catalog.type": "TESTING_FILE_METASTORE",
      "hive.metastore.catalog.dir": `file://${path.join(directory, "iceberg")}`,
    }),
  });
  fs.mkdirSync(path.join(directory, "plugin"));
  for (const name of PLUGINS) fs.symlinkSync(path.join(home, "plugin", name), path.join(directory, "plugin", name));

  const java = [
    "-Xmx2G",
    "-XX:TieredStopAtLevel=1",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dconfig=etc/config.properties",
  ];
  const stopServer = await startServer(
    path.join(prefix, "bin", "java"),
    [...java, "-cp", path.join(home, "lib", "*"), "io.trino.server.TrinoServer"],
    {
      cwd: directory,
      env: { ...process.env, AWS_EC2_METADATA_DISABLED: "true" },
      probe: () => queryTrino(origin, "SELECT count(*) FROM tpch.tiny.nation"),
    },
  );
  let schemas = 0;

  return {
    url: `trino://tester@127.0.0.1:${port}/memory/default`,
    port,
    /** Runs SQL past the product. */
    query: (sql: string) => queryTrino(origin, sql),
    /** The URL of a new, empty schema. Only `iceberg` can delete rows or replace a table. */
    async createDatabase(catalog: "memory" | "iceberg" = "iceberg") {
      const name = `test_${++schemas}`;
      await queryTrino(origin, `CREATE SCHEMA ${catalog}.${name}`);
      return `trino://tester@127.0.0.1:${port}/${catalog}/${name}`;
    },
    async stop() {
      await stopServer();
      fs.rmSync(directory, { recursive: true, force: true });
    },
  };
}

async function queryTrino(origin: string, body: string) {
  const rows: unknown[][] = [];
  let response = await fetch(`${origin}/v1/statement`, { method: "POST", body, headers: { "X-Trino-User": "tester" } });
  for (;;) {
    const page = await response.json();
    if (page.error) throw new Error(page.error.message);
    rows.push(...(page.data ?? []));
    if (!page.nextUri) return rows;
    response = await fetch(page.nextUri);
  }
}

function properties(values: Record<string, unknown>) {
  return Object.entries(values)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
}
