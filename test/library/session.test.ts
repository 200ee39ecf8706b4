import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CsvBackend, SqlPassthroughBackend, SwapBackend, Tollkeeper } from "../../src/index";
import { NO_REFUNDS, shop } from "./shop";

test("a session's rows are unseen until they are audited and published", async () => {
  const { on, sql, signals } = shop();
  await using session = new Tollkeeper(new SwapBackend(), on).table("sales");
  await session.write("INSERT INTO sales SELECT * FROM tickets");
  await expect(session.publish()).rejects.toThrow("awaits an audit");
  expect(await session.audit([NO_REFUNDS])).toMatchObject({ passed: true });
  expect(sql("SELECT id FROM sales")).toEqual([]);
  await session.publish();
  expect([sql("SELECT id FROM sales"), await signals()]).toEqual([[1, 2], ["sales"]]);
});

test("a session that is disposed unpublished rolls back, and a failed audit cannot be published", async () => {
  const { root, signalStore, signals } = shop({ "out/sales.csv": "total\n1\n" });
  const tollkeeper = new Tollkeeper(new CsvBackend({ path: "out/sales.csv" }), { root, signalStore });
  const refund = ({ target }) => fs.appendFileSync(target, "-1\n");
  const folder = () => fs.readdirSync(path.join(root, "out"));
  {
    await using session = tollkeeper.table("sales");
    await session.write(refund);
    expect(folder()).toHaveLength(2);
  }
  expect(folder()).toEqual(["sales.csv"]);

  await using session = tollkeeper.table("sales");
  await session.write(refund);
  expect(await session.audit([NO_REFUNDS])).toMatchObject({ passed: false, checks: [{ violations: 1 }] });
  expect((await session.audit([{ name: "filled", type: "row_count", min: 1 }])).passed).toBe(false);
  await expect(session.publish()).rejects.toThrow("check no_refunds failed");
  expect(fs.readFileSync(path.join(root, "out/sales.csv"), "utf8")).toBe("total\n1\n");
  expect([folder(), await signals()]).toEqual([["sales.csv"], []]);
});

test("a protected connection asks first, and a write in place warns that it cannot be rolled back", async () => {
  const { on, sql } = shop();
  const tollkeeper = new Tollkeeper(new SqlPassthroughBackend(), {
    ...on,
    connection: { ...on.connection, protected: true },
  });
  await expect(tollkeeper.table("sales").write("INSERT INTO sales VALUES (1, 1)")).rejects.toThrow("protected");
  const session = tollkeeper.table("sales", { confirm: () => true });
  await session.write("INSERT INTO sales VALUES (2, 1)");
  const [[warning]] = await Promise.all([once(process, "warning"), session.rollback()]);
  expect([warning.message, sql("SELECT id FROM sales")]).toEqual([
    expect.stringContaining("cannot be rolled back"),
    [2],
  ]);
});
