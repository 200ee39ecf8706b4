// Installed beside Tollkeeper, so that a test can call the VS Code API in the same extension host.
const net = require("node:net");
const readline = require("node:readline");
const vscode = require("vscode");

exports.activate = () => {
  const socket = net.connect(vscode.workspace.getConfiguration("probe").get("socket"));
  const reply = (message) => socket.write(`${JSON.stringify(message)}\n`);
  const lines = readline.createInterface(socket).on("error", () => socket.destroy());
  lines.on("line", async (line) => {
    const { id, source, args } = JSON.parse(line);
    try {
      reply({ id, value: await new Function(`return ${source}`)()(vscode, ...args) });
    } catch (error) {
      reply({ id, error: String(error.stack ?? error) });
    }
  });
};
