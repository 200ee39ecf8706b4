import { expect, onTestFinished, test } from "vitest";
import { editorServer } from "../../support/editor/suite";
import { launchBrowser, openWindow } from "../../support/editor/window.mjs";
import { scratch } from "../../support/scratch";
import { passedTests, suitePath, writeWorkspace } from "./workspace.mjs";

test.skipIf(!editorServer)("the API suite passes in code-server", async () => {
  const root = scratch();
  writeWorkspace(root);
  const remote = (file) => `vscode-remote://${new URL(editorServer.url).host}${file}`;
  const payload = JSON.stringify([
    ["extensionDevelopmentPath", remote(editorServer.extensionPath)],
    ["extensionTestsPath", remote(suitePath)],
  ]);
  const { promise: exitCode, resolve } = Promise.withResolvers();
  const errors = [];
  const prepare = async (page) => {
    await page.exposeFunction("codeAutomationLog", (level, args) => level === "error" && errors.push(args));
    await page.exposeFunction("codeAutomationExit", resolve);
  };

  const browser = await launchBrowser(editorServer);
  onTestFinished(() => browser.close());
  const window = await openWindow(browser, editorServer, root, { prepare, query: { payload } });
  onTestFinished(() => window.close());

  expect(await exitCode, errors.join("\n")).toBe(0);
  expect(passedTests(root)).toBeGreaterThan(0);
});
