import fs from "node:fs";
import path from "node:path";
import { cacheDirectory } from "../../../scripts/node-runtime.cjs";
import { openConnection } from "../../../src/connections/open";
import { freePort, fromConda, runToEnd, serverDirectory, startServer } from "./process";

const TABLE_FORMAT_JARS = [
  "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0",
  "io.delta:delta-spark_4.1_2.13:4.1.0",
  "io.delta:delta-storage:4.1.0",
];

export type SparkServer = Awaited<ReturnType<typeof startSpark>>;

/**
 * A Spark Thrift server of the test's own on a free loopback port. With `tableFormats` it has a catalog `iceberg`, and
 * takes tables `USING delta`.
 */
export async function startSpark({ tableFormats = false } = {}) {
  // Delta 4.1.0 calls a constructor that Spark 4.1.2 no longer has.
  const prefix = fromConda("spark-4.1.0", ["pyspark=4.1.0", "openjdk=17"]);
  const home = runToEnd(path.join(prefix, "bin", "python"), [path.join(prefix, "bin", "find_spark_home.py")]).trim();
  const directory = serverDirectory("spark");
  const port = await freePort();
  const urlOf = (database: string) => `spark://tester@127.0.0.1:${port}/${database}`;

  const settings = {
    "spark.ui.enabled": false,
    "spark.eventLog.enabled": true,
    "spark.eventLog.dir": directory,
    "spark.eventLog.compress": false,
    "spark.eventLog.rolling.enabled": false,
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.sql.shuffle.partitions": 2,
    ...(tableFormats ? tableFormatSettings(directory) : {}),
  };
  // Only the binary transport obeys bind.host: over HTTP the server listens on every interface.
  const thrift = { "transport.mode": "binary", "thrift.bind.host": "127.0.0.1", "thrift.port": port };
  const args = [
    ...["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "--master", "local[2]"],
    ...Object.entries(settings).flatMap(([name, value]) => ["--conf", `${name}=${value}`]),
    "spark-internal",
    ...Object.entries(thrift).flatMap(([name, value]) => ["--hiveconf", `hive.server2.${name}=${value}`]),
  ];
  const stopServer = await startServer(path.join(home, "bin", "spark-submit"), args, {
    cwd: directory,
    env: {
      ...process.env,
      SPARK_HOME: home,
      JAVA_HOME: path.join(prefix, "lib", "jvm"),
      SPARK_LOCAL_IP: "127.0.0.1",
      SPARK_LOCAL_DIRS: directory,
      AWS_EC2_METADATA_DISABLED: "true",
    },
    probe: () => querySpark(urlOf("default"), "SHOW TABLES"),
  });
  let databases = 0;

  return {
    url: urlOf("default"),
    port,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await querySpark(urlOf("default"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    /** Spark has no table of running queries, but it logs the start and the end of each job, the start with its SQL. */
    isRunning(sql: string) {
      const name = fs.readdirSync(directory).find((file) => file.endsWith(".inprogress"))!;
      const lines = fs.readFileSync(path.join(directory, name), "utf8").split("\n");
      const jobs = (event: string, text = "") =>
        lines
          .filter((line) => line.includes(event) && line.includes(text))
          .map((line) => /"Job ID":(\d+)/.exec(line)?.[1]);
      const ended = jobs('"SparkListenerJobEnd"');
      return jobs('"SparkListenerJobStart"', sql).some((job) => !ended.includes(job));
    },
    async stop() {
      await stopServer();
      fs.rmSync(directory, { recursive: true, force: true });
    },
  };
}

export async function querySpark(url: string, sql: string) {
  const connection = openConnection({ id: "spark", type: "spark", protected: false, url }, { root: ".", env: {} });
  try {
    return (await (await connection.acquire()).query(sql, { maxRows: 10_000 })).rows;
  } finally {
    await connection.close();
  }
}

function tableFormatSettings(directory: string) {
  return {
    "spark.driver.extraClassPath": TABLE_FORMAT_JARS.map(fromMaven).join(path.delimiter),
    "spark.sql.extensions":
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": 1,
    "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.iceberg.type": "hadoop",
    "spark.sql.catalog.iceberg.warehouse": path.join(directory, "iceberg"),
  };
}

function fromMaven(coordinates: string) {
  const folder = path.join(cacheDirectory, "jars");
  const jar = path.join(folder, `${coordinates.split(":").slice(1).join("-")}.jar`);
  if (!fs.existsSync(jar))
    runToEnd("mvn", ["-q", "-B", "dependency:copy", `-Dartifact=${coordinates}`, `-DoutputDirectory=${folder}`]);
  return jar;
}
