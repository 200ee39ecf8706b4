import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  method: string;
  url: string;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

/** `"hang up"` closes the socket with no answer. An object as the body is sent as JSON. */
export type Reply = { status?: number; headers?: Record<string, string>; body?: string | object } | "hang up";

/** An HTTP server on a free loopback port, until the test ends. */
export async function serveHttp(
  answer: (request: Received) => Reply | Promise<Reply>,
  tls?: { cert: string; key: string },
) {
  const requests: Received[] = [];
  const listener: http.RequestListener = async (incoming, response) => {
    const request = {
      method: incoming.method!,
      url: incoming.url!,
      headers: incoming.headers,
      body: await buffer(incoming),
    };
    requests.push(request);
    const reply = await answer(request);
    if (reply === "hang up") return void incoming.socket.destroy();
    const { status = 200, headers, body = "" } = reply;
    if (typeof body === "string") response.writeHead(status, headers).end(body);
    else response.writeHead(status, { ...headers, "Content-Type": "application/json" }).end(JSON.stringify(body));
  };
  const server = tls
    ? https.createServer({ cert: fs.readFileSync(tls.cert), key: fs.readFileSync(tls.key) }, listener)
    : http.createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { origin: `${tls ? "https" : "http"}://127.0.0.1:${port}`, port, requests };
}
