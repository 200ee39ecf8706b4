import fc from "fast-check";
import { expect, test } from "vitest";
import { spreadUrl } from "../../src/config/connection-url";
import type { Engine } from "../../src/model/connection";

const spread = (type: Engine, url: string, more = {}) => spreadUrl({ id: "dw", type, protected: false, url, ...more });

test.each<[Engine, string, object]>([
  [
    "postgres",
    "postgresql://ann:s%2Fe@db.test:6432/shop",
    { host: "db.test", port: 6432, user: "ann", password: "s/e", database: "shop" },
  ],
  [
    "postgres",
    " postgresql+psycopg2://ann:a@b#c:d@[::1]/shop\r\n",
    { host: "::1", password: "a@b#c:d", database: "shop" },
  ],
  ["postgres", "postgres:///shop?host=/run/pg&user=ann@corp", { host: "/run/pg", user: "ann@corp", database: "shop" }],
  [
    "postgres",
    "jdbc:postgresql://db.test/shop?currentSchema=mart&password=a+b&ssl=true",
    { schema: "mart", password: "a+b", options: { sslmode: "verify-full" } },
  ],
  ["mysql", "mysql+pymysql://ann@db.test/shop?charset=utf8mb4&ssl_ca=ca.pem", { options: { sslrootcert: "ca.pem" } }],
  ["trino", "https://ann@db.test/hive/mart", { database: "hive", schema: "mart", options: { sslmode: "verify-full" } }],
  ["spark", "jdbc:hive2://db.test:10000/mart", { host: "db.test", port: 10000, database: "mart" }],
  [
    "snowflake",
    "snowflake://ann@acme/SHOP/MART?role=R&warehouse=W",
    { schema: "MART", options: { role: "R", warehouse: "W" } },
  ],
  ["sqlite", "sqlite:///data/shop.db", { path: "data/shop.db" }],
  ["sqlite", "sqlite:////data/shop.db", { path: "/data/shop.db" }],
])("a %s URL such as %j is understood", (type, url, expected) => {
  expect(spread(type, url)).toMatchObject(expected);
});

test("a key beside the URL wins", () => {
  const more = { database: "dev", options: { sslmode: "disable" } };
  expect(spread("postgres", "postgres://db.test/prod?sslmode=require", more)).toMatchObject(more);
});

test.each([
  ["host=db.test password=hunter2", "its URL must look like"],
  ["postgres://ann:12/hunter2@db.test/shop", "percent-encoded"],
  ["postgres://ann:12?hunter2@db.test/shop", "percent-encoded"],
  ["postgres://ann:hunter2@db.test:70000/shop", "its port must be"],
  ["mysql://ann:hunter2@db.test/shop", "must start with postgres://"],
  ["postgres://ann:hunter2@db.test/shop?sslmod=require", 'has no option "sslmod"'],
])("%s is refused, and its password is not repeated", (url, cause) => {
  expect(() => spread("postgres", url)).toThrow(cause);
  expect(() => spread("postgres", url)).not.toThrow("hunter2");
});

test("any password survives being percent-encoded", () => {
  const survives = (password: string) =>
    spread("postgres", `postgres://ann:${encodeURIComponent(password)}@db.test/shop`).password === password;
  fc.assert(fc.property(fc.string({ unit: "grapheme", minLength: 1 }), survives), { seed: 1 });
});

test.each<[Engine, string, object]>([
  [
    "spark",
    "jdbc:hive2://db.test:10000/shop;user=ann;password=a@b/c?d&e;f;ssl=true",
    { database: "shop", user: "ann", password: "a@b/c?d&e;f", options: { sslmode: "verify-full" } },
  ],
  [
    "spark",
    "jdbc:hive2://db.test:10000;auth=noSasl;PWD={a;b=c};",
    { port: 10_000, password: "a;b=c", options: { auth: "noSasl" } },
  ],
  [
    "spark",
    "jdbc:hive2://ann:a;b=c@db.test/shop;auth=ldap?sslmode=require",
    { password: "a;b=c", options: { auth: "ldap", sslmode: "require" } },
  ],
  ["postgres", "postgres://ann:a;b=c@db.test/shop", { password: "a;b=c", database: "shop" }],
  ["postgres", "postgres://db.test/shop?user=ann;password=pw", { user: "ann", password: "pw" }],
])("the properties of the %s URL %s are settings", (type, url, expected) => {
  expect(spread(type, url)).toMatchObject({ host: "db.test", ...expected });
});

test.each([
  { host: "postgres://ann:s3cr@db.test/shop" },
  { host: "ann:s3cr@db.test" },
  { host: "db.test;password=s3cr" },
  { database: "host=db.test password=s3cr" },
  { user: "postgres://ann:s3cr@db.test" },
  { url: "postgres:///shop?host=postgres://ann:s3cr@db.test" },
])("the login in %j is refused, and not repeated", (keys) => {
  const spreading = () => spreadUrl({ id: "dw", type: "postgres", protected: false, ...keys });
  expect(spreading).toThrow(/^(?!.*s3cr).*holds a URL or a login/);
});
