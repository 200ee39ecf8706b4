import { expect, test } from "vitest";
import { pipelines, POSITIVE, rebuilt, statuses } from "../support/pipeline";

const pipeline = pipelines();
const sqlite = (path) => ({ type: "sqlite", path });

test("checks run as the other connection's user, and see a staged table", async () => {
  const p = await pipeline("postgres", []);
  await p.sql(`CREATE ROLE auditor LOGIN PASSWORD 'only-a-test' IN ROLE pg_read_all_data`);
  const url = Object.assign(new URL(p.url), { username: "auditor", password: "only-a-test" }).href;
  const connections = { db: { type: "postgres", url: p.url }, audit: { type: "postgres", url } };
  const dq_checks = [POSITIVE, { name: "who", sql: "SELECT * FROM {table} WHERE current_user <> 'auditor'" }];
  const run = async (n) => {
    const entry = rebuilt("t", `SELECT ${n} AS n`, { backend: "swap", engine_conn_id: "audit", dq_checks });
    p.configure([entry], { connections });
    return (await p.run())[0].reason;
  };
  expect([await run(1), await run(-1)]).toEqual([undefined, "check positive failed"]);
  expect(await p.sql("SELECT n FROM t")).toEqual([{ n: 1 }]);
});

test("two tables that check through each other's connection do not wait for each other", async () => {
  const on = (conn_id, engine_conn_id) =>
    rebuilt(conn_id, "SELECT 1 AS n", { conn_id, engine_conn_id, dq_checks: [POSITIVE] });
  const p = await pipeline("sqlite", [on("a", "b"), on("b", "a")], {
    connections: { a: sqlite("a.db"), b: sqlite("b.db") },
  });
  const results = await p.run();
  expect(statuses(results)).toEqual({ a: "errored", b: "errored" });
  expect(results.map(({ tasks }) => tasks[1].error)).toEqual(["no such table: main.a", "no such table: main.b"]);
});

test.each([
  [{ backend: "transaction", engine_conn_id: "same" }, /only the writing session.*cannot-run/],
  [{ backend: "swap", engine_conn_id: "server" }, /which postgres cannot read.*cannot-run/],
  [{ engine_conn_id: "nope" }, /unknown-connection/],
])("%j is refused before anything runs", async (keys, message) => {
  const connections = {
    db: sqlite("data.db"),
    same: sqlite("data.db"),
    server: { type: "postgres", host: "db.invalid" },
  };
  const p = await pipeline("sqlite", [rebuilt("t", "SELECT 1 AS n", keys)], { connections });
  await expect(p.run()).rejects.toThrow(message);
});
