import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { describeInEditor } from "../support/editor/suite";

const copyExample = (root) =>
  fs.cpSync(path.join(import.meta.dirname, "../../examples/shop"), root, { recursive: true });

describeInEditor("the example", copyExample, (editor) => {
  const notPassed = async () => (await editor.tree("Pipeline")).filter((row) => !row.includes(" passed "));

  test("a new user gets from the bad day's failed check to a pipeline that passes", async () => {
    await editor.showOnlyView("Pipeline");
    await editor.clickStatus("No context");
    await editor.answer("Execution context", "ds=2026-03-05");
    await expect.poll(editor.statusBar).toContain("ds=2026-03-05");
    await editor.complete("tollkeeper.runAll");
    await expect
      .poll(notPassed)
      .toEqual([
        "fct_sales failed just now",
        "rpt_category_revenue blocked just now",
        "rpt_conversion blocked just now",
      ]);
    await editor.clickNotification("Show rows");
    await editor.webview().getByText("3 violations").waitFor();

    await editor.openFile("sql/fct_sales.sql");
    await editor.replace("-- To mend the bad day, leave out the refunds: ", "");
    await editor.command("Tollkeeper: Run with downstream");
    await expect.poll(notPassed).toEqual([]);
    expect(await editor.problems()).toEqual([]);
  });
});
