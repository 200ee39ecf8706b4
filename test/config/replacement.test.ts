import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openConnection } from "../../src/connections/open";
import { built, pipeline } from "../project/support";

const projectWith = (config, env = {}, environment = undefined) =>
  pipeline([built("t")], {}, config, { env, environment });

function replaced(db, variable, env = {}) {
  const project = projectWith({ connections: { db } }, { ...env, AIRFLOW_CONN_DB: variable });
  return project.connectionSettings("db");
}

const postgres = (url, more = {}) => ({ type: "postgres", url, ...more });

describe("a connection that AIRFLOW_CONN replaces", () => {
  test.each([
    [postgres("${env:URL}", { schema: "mart" }), "postgres://h/shop", { database: "shop", schema: "mart" }],
    [
      postgres("postgres://u:${env:PW}@${env:H}:${env:P}/shop/mart"),
      "postgres://h",
      { database: "shop", schema: "mart" },
    ],
    [
      postgres("${env:URL}?options=-csearch_path%3Dmart"),
      "postgres://h/shop?options=-cwork_mem%3D8MB",
      { options: { options: "-csearch_path=mart -cwork_mem=8MB" } },
    ],
    [{ type: "mysql", schema: "mart" }, "mysql://h", { database: "mart" }],
    [{ type: "mysql", database: "mart" }, "mysql://h/shop", { database: "shop" }],
    [{ type: "trino", url: "trino://h/lake/mart" }, "trino://h", { database: "lake", schema: "mart" }],
    [{ type: "trino", url: "trino://h/lake/mart" }, "trino://h/core", { database: "lake", schema: "core" }],
    [{ type: "spark", database: "lake", schema: "mart" }, "hiveserver2://h/mart", { database: "lake", schema: "mart" }],
    [{ type: "snowflake", database: "A", schema: "B" }, "snowflake://u@acme", { database: "A", schema: "B" }],
  ])("%j by %s keeps where its tables live", (db, variable, expected) => {
    expect(replaced(db, variable)).toMatchObject(expected);
  });

  test("is analysed in its schema", () => {
    const connections = { db: postgres("${env:URL}", { schema: "mart" }) };
    const project = projectWith({ connections }, { AIRFLOW_CONN_DB: "postgres://h/shop" });
    expect(project.table("mart.t")?.name).toBe("t");
  });

  test("needs a variable only where it keeps that value", () => {
    const db = postgres("${env:URL}", { password: "${env:PW}", schema: "${env:SCHEMA}" });
    expect(() => replaced(db, "postgres://h/shop")).toThrow("needs the variable SCHEMA");
    expect(replaced(db, "postgres://h/shop", { SCHEMA: "mart" })).toMatchObject({
      schema: "mart",
      password: undefined,
    });
  });

  const VERIFIED = { sslmode: "verify-full", sslrootcert: "ca.pem" };
  test.each([
    ["postgres://h?sslmode=verify-full&sslrootcert=ca.pem", "postgres://other", VERIFIED],
    ["postgres://h?sslrootcert=ca.pem", "postgres://h?sslmode=disable&sslrootcert=system", VERIFIED],
    ["postgres://h?sslrootcert=old.pem", "postgres://h?sslmode=require&sslrootcert=ca.pem", VERIFIED],
    ["postgres://h?sslmode=require", "postgres://h?sslrootcert=ca.pem", VERIFIED],
    ["postgres://h?channel_binding=require", "postgres://h?channel_binding=disable", { channel_binding: "require" }],
    [
      "postgres://h?sslmode=require&sslcert=c&sslkey=k",
      "postgres://h",
      { sslmode: "require", sslcert: "c", sslkey: "k" },
    ],
    ["postgres://h", "postgres://h?sslmode=disable", { sslmode: "disable" }],
    ["mysql://h?ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem", "mysql://h?ssl_mode=DISABLED", VERIFIED],
    ["spark://h?sslrootcert=ca.pem", "hiveserver2://h", VERIFIED],
    ["spark://u:pw@h", "hiveserver2://h", { sslmode: "verify-full" }],
    ["trino://h:443?token=t", "trino://h?protocol=https&verify=false", { sslmode: "verify-full" }],
    ["snowflake://u@acme", "snowflake://u@acme?protocol=http", { protocol: "https" }],
  ])("%s by %s has the stronger TLS of the two", (url, variable, options) => {
    expect(replaced({ type: url.split(":")[0], url }, variable).options).toEqual(options);
  });

  test("keeps the TLS that PGSSLMODE asks for", () => {
    const { options } = replaced(postgres("postgres://h"), "postgres://h?sslmode=disable", { PGSSLMODE: "require" });
    expect(options).toEqual({ sslmode: "require" });
  });
});

describe("protection", () => {
  const isProtected = (project) => openConnection(project.connectionSettings("db"), project).protected;
  const inDev = (top, db) =>
    projectWith(
      { connections: { db: { ...top, protected: true } }, environments: { dev: { connections: { db } } } },
      {},
      "dev",
    );

  test.each([
    ["postgres://ann@DB.test/shop", postgres("postgresql://bob:pw@db.test:5432/shop?sslmode=require"), true],
    ["postgres://localhost/shop", { type: "postgres", host: "127.0.0.1", database: "shop", schema: "dev" }, true],
    ["postgres://localhost/shop", { type: "postgres", host: "/tmp", database: "shop" }, true],
    ["postgres://h/shop", postgres("postgres://h/shop", { protected: false }), false],
    ["postgres://h/shop", postgres("postgres://h/dev"), false],
    ["postgres://h/shop", postgres("postgres://other/shop"), false],
    ["postgres://u:${env:UNSET}@h/shop", postgres("postgres://other/shop"), false],
    ["postgres://${env:UNSET}/shop", postgres("postgres://h/dev"), false],
    ["${env:UNSET}", postgres("postgres://h/shop"), true],
    ["${env:UNSET}", { type: "sqlite", path: "dev.db" }, false],
  ])("of %s passes to an environment's %j: %s", (url, db, expected) => {
    expect(isProtected(inDev(postgres(url), db))).toBe(expected);
  });

  test("of a file passes to a link to it", () => {
    const project = inDev({ type: "sqlite", path: "live.db" }, { type: "sqlite", path: "link.db" });
    fs.writeFileSync(path.join(project.root, "live.db"), "");
    expect(isProtected(project)).toBe(false);
    fs.symlinkSync("live.db", path.join(project.root, "link.db"));
    expect(isProtected(project)).toBe(true);
  });

  test("holds for a variable that leads to what another environment protects", () => {
    const environments = { prod: { connections: { db: postgres("postgres://h/shop", { protected: true }) } } };
    const by = (AIRFLOW_CONN_DB) => isProtected(projectWith({ environments }, { AIRFLOW_CONN_DB }));
    expect([by("postgres://u@h:5432/shop"), by("postgres://u@h/dev")]).toEqual([true, false]);
  });
});
