// What a healthy Trino never does, and its logins. The real one is in test/engines.
import { expect, test, vi } from "vitest";
import { scratch } from "../support/scratch";
import { makeCertificate } from "../support/servers/certificates";
import { serveHttp, type Received, type Reply } from "../support/servers/http";
import { connectionTo, failureOf, valueOf } from "./conformance";

const ANSWER = { body: `{"id":"q","columns":[{"name":"n","type":"bigint"}],"data":[[9007199254740993]]}` };

/** Gives every statement one page. `intervene` may answer in its stead. */
async function startMock(intervene: (request: Received) => Reply | undefined, tls?: { cert: string; key: string }) {
  const server = await serveHttp(
    (request) =>
      intervene(request) ??
      (request.method === "POST" ? { body: { id: "q", nextUri: `${server.origin}/page` } } : ANSWER),
    tls,
  );
  const open = (login = "ann", query = "", options = {}) =>
    connectionTo({ type: "trino", url: `trino://${login}@127.0.0.1:${server.port}?${query}` }, options).acquire();
  const posts = (sql: string) => server.requests.filter(({ body }) => body.toString() === sql);
  return { ...server, open, posts };
}

test("a page is asked for again after a gateway's error or a dropped socket, and the statement is sent once", async () => {
  const troubles: Reply[] = [
    { status: 503 },
    "hang up",
    { status: 429, headers: { "Retry-After": "0" } },
    { status: 502 },
  ];
  const mock = await startMock(({ method }) => (method === "GET" ? troubles.shift() : undefined));
  expect(await valueOf(await mock.open(), "SELECT n")).toBe("9007199254740993");
  expect([troubles.length, mock.posts("SELECT n").length]).toEqual([0, 1]);
});

test.each<Reply>(["hang up", { status: 500 }])("a write that meets %j is not sent again", async (reply) => {
  const mock = await startMock(({ body }) => (body.includes("INSERT") ? reply : undefined));
  await expect((await mock.open()).execute("INSERT")).rejects.toThrow(/closed|HTTP 500/);
  expect(mock.posts("INSERT")).toHaveLength(1);
});

test("a statement whose page is lost fails, and is cancelled on the server", async () => {
  const mock = await startMock(({ method }) => (method === "GET" ? { status: 410, body: "Query is gone" } : undefined));
  await expect((await mock.open()).execute("INSERT")).rejects.toThrow("HTTP 410: Query is gone");
  expect(mock.requests.at(-1)).toMatchObject({ method: "DELETE", url: "/page" });
});

test("another program on the port is no Trino", async () => {
  const mock = await startMock(() => ({ body: "<html>Welcome</html>" }));
  await expect(mock.open()).rejects.toThrow("does not speak Trino's protocol");
});

test("a successor that may not cancel a query waits for it", async () => {
  const states = ["RUNNING", "FINISHING", "FINISHED"];
  const mock = await startMock(({ method, url }) => {
    if (url !== "/v1/query/old") return undefined;
    return method === "DELETE" ? { status: 403 } : { body: { state: states.shift() } };
  });
  await (await mock.open()).stopQuery("old");
  expect(states).toEqual([]);
});

async function startSecured(accepted: string, intervene: Parameters<typeof startMock>[0] = () => undefined) {
  const certificate = makeCertificate(scratch(), "trino", "IP:127.0.0.1");
  const mock = await startMock(
    (request) =>
      request.headers.authorization === accepted
        ? intervene(request)
        : { status: 401, body: `Bad: ${request.headers.authorization}` },
    certificate,
  );
  return { ...mock, trust: `sslrootcert=${certificate.ca}` };
}

test("a password goes over TLS, only to a server that is verified", async () => {
  const mock = await startSecured(`Basic ${btoa("ann:sesame")}`);
  await expect(mock.open("ann:sesame")).rejects.toThrow("certificate");
  expect(mock.requests).toEqual([]);
  expect(await valueOf(await mock.open("ann:sesame", mock.trust), "SELECT n")).toBe("9007199254740993");
  const askPassword = vi.fn(async () => "sesame");
  await mock.open("ann", mock.trust, { askPassword });
  expect(askPassword).toHaveBeenCalledOnce();
});

test("a token is sent as a bearer, and no credential that the server quotes reaches the message", async () => {
  const mock = await startSecured("Bearer good.jwt");
  await mock.open("ann", `${mock.trust}&token=good.jwt`);
  expect((await failureOf(mock.open("ann", `${mock.trust}&token=bad.jwt`))).message).toMatch(
    /401: Bad: Bearer \*\*\*$/,
  );
  expect((await failureOf(mock.open("ann:hunter2", mock.trust))).message).toMatch(/401: Bad: Basic \*\*\*$/);
});

test("a secured session does not follow a link to a page without TLS", async () => {
  const plain = await serveHttp(() => ANSWER);
  const mock = await startSecured("Bearer good.jwt", () => ({ body: { id: "q", nextUri: `${plain.origin}/page` } }));
  const session = await mock.open("ann", `${mock.trust}&token=good.jwt`);
  await expect(session.execute("SELECT n")).rejects.toThrow("without TLS");
  expect(plain.requests).toEqual([]);
});
