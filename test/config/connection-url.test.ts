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
