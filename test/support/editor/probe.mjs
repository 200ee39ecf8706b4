import { once } from "node:events";
import net from "node:net";
import readline from "node:readline";

/** The test's end of the probe extension. */
export async function listenForProbe(socketPath) {
  const server = net.createServer().listen(socketPath);
  await once(server, "listening");
  const calls = new Map();
  let nextId = 0;
  let socket;

  server.on("connection", (connection) => {
    socket = connection;
    connection.on("close", () => {
      for (const call of calls.values())
        if (call.socket === connection) call.reject(new Error("The extension host ended."));
    });
    const lines = readline.createInterface(connection).on("error", () => connection.destroy());
    lines.on("line", (line) => {
      const { id, value, error } = JSON.parse(line);
      if (error) calls.get(id).reject(new Error(error));
      else calls.get(id).resolve(value);
    });
  });

  return {
    /** Resolves when the next extension host has started. */
    nextHost: () => once(server, "connection", { signal: AbortSignal.timeout(90_000) }),
    evaluate(work, ...args) {
      const id = nextId++;
      socket.write(`${JSON.stringify({ id, source: work.toString(), args })}\n`);
      return new Promise((resolve, reject) => calls.set(id, { resolve, reject, socket }));
    },
    close() {
      socket?.destroy();
      server.close();
    },
  };
}
