// Runs inside an extension host, under code-server (api.test.ts) or desktop VS Code (desktop.mjs), on ./workspace.mjs.
const assert = require("node:assert/strict");
const { setTimeout: sleep } = require("node:timers/promises");
const vscode = require("vscode");

const { executeCommand } = vscode.commands;
const uriOf = (file) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, file);

async function eventually(check) {
  for (const deadline = Date.now() + 30_000; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const TESTS = {
  async "every command in the manifest is registered"() {
    const extension = vscode.extensions.getExtension("tollkeeper.tollkeeper");
    await extension.activate();
    const registered = await vscode.commands.getCommands();
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  },

  async "a sink mismatch is a diagnostic on the name"() {
    const document = await vscode.workspace.openTextDocument(uriOf("wrong.sql"));
    const marked = () =>
      vscode.languages.getDiagnostics(document.uri).map(({ code, range }) => [code, document.getText(range)]);
    await eventually(() => assert.deepEqual(marked(), [["sink-mismatch", "rigth"]]));
  },

  async "a table runs, and its hover then shows the signal"() {
    assert.equal(await executeCommand("tollkeeper.runWithDqGate", uriOf("orders.sql")), true);
    const document = await vscode.workspace.openTextDocument(uriOf("wrong.sql"));
    const position = document.positionAt(document.getText().indexOf("orders"));
    await eventually(async () => {
      const [hover] = await executeCommand("vscode.executeHoverProvider", document.uri, position);
      assert.match(hover.contents.map(({ value }) => value).join(), /passed/i);
    });
  },
};

exports.run = async () => {
  for (const [name, test] of Object.entries(TESTS)) {
    await test().catch((error) => Promise.reject(new Error(`${name}: ${error.message}`)));
  }
  // A host that is killed also reports success, so the launcher looks for this file.
  await vscode.workspace.fs.writeFile(uriOf("passed.txt"), Buffer.from(String(Object.keys(TESTS).length)));
};
