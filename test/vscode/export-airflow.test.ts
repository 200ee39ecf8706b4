import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { rebuild, sqliteConfig } from "../support/editor/projects";
import { describeInEditor } from "../support/editor/suite";

const files = {
  ".tollkeeper.json": sqliteConfig([{ table: "orders", file: "orders.sql" }]),
  "orders.sql": rebuild("orders", "SELECT 1 AS id"),
};

describeInEditor("exporting to Airflow", files, (editor) => {
  test("three answers give a DAG, which opens with a warning about the SQLite store", async () => {
    await editor.openFile("orders.sql");
    await editor.command("Tollkeeper: Export to Airflow");
    await editor.answer("The folder for", "airflow/dags");
    await editor.answer("The DAG's id", "shop");
    await editor.answer("A cron expression", "0 3 * * *");

    await expect.poll(editor.activeFile).toContain("shop_dag.py");
    await expect.poll(editor.notifications).toContainEqual(expect.stringContaining("SQLite file"));
    const source = fs.readFileSync(path.join(editor.root, "airflow/dags/shop_dag.py"), "utf8");
    expect(source).toContain('SCHEDULE = "0 3 * * *"');
    expect(source).toContain("write_orders");
  });
});
