import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { tollkeeper } from "../support/cli";
import { pipelines, POSITIVE, rebuilt } from "../support/pipeline";

const pipeline = pipelines();

async function collector(answer = (response) => response.end()) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization, event: await json(request) });
    answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const eventsOf = (job) => requests.map(({ event }) => event).filter((event) => event.job.name === job);
  return { requests, eventsOf, stop, env: { OPENLINEAGE_URL: `http://127.0.0.1:${server.address().port}/` } };
}

/** Keeps the run going until the collector has this many events, so that none depends on the moment allowed at the end. */
async function runUntil(p, { requests, env }, events, args = []) {
  const running = tollkeeper(p.root, ["run", "--sensor-timeout", "50", ...args], { env });
  await expect.poll(() => requests.length, { timeout: 50_000 }).toBeGreaterThanOrEqual(events);
  await p.store.set({ table: "outside", context: {} }, { by: "a test" });
  return running;
}
const LINGERING = rebuilt("lingering", "SELECT 1 AS n", { sources: ["outside"] });

test("a run reports its tables with conventional names, column lineage and check results", async () => {
  const doubled = rebuilt("b", "SELECT n * 2 AS n FROM a WHERE kept", { dq_checks: [POSITIVE] });
  const p = await pipeline("postgres", [rebuilt("a", "SELECT 1 AS n, true AS kept"), doubled, LINGERING]);
  const sink = await collector();
  sink.env.OPENLINEAGE_API_KEY = "a-key";
  expect((await runUntil(p, sink, 4)).code).toBe(0);

  expect(sink.requests[0]).toMatchObject({ url: "/api/v1/lineage", authorization: "Bearer a-key" });
  const { host, pathname } = new URL(p.url);
  const dataset = (table) => ({ namespace: `postgres://${host}`, name: `${pathname.slice(1)}.public.${table}` });
  const [start, complete] = sink.eventsOf("b");
  expect(start).toMatchObject({ eventType: "START", inputs: [dataset("a")], outputs: [dataset("b")] });
  expect(complete).toMatchObject({ eventType: "COMPLETE", run: { runId: start.run.runId } });
  expect(complete.outputs[0].facets).toMatchObject({
    columnLineage: {
      fields: { n: { inputFields: [{ ...dataset("a"), field: "n" }] } },
      dataset: [{ ...dataset("a"), field: "kept" }],
    },
    dataQualityAssertions: { assertions: [{ assertion: "positive", success: true }] },
  });
});

test("a failure is reported without its rows or the engine's words", async () => {
  const broken = { name: "broken", sql: "SELECT private_column FROM {table}" };
  const table = rebuilt("t", "SELECT -1 AS n, 'private row' AS s", { dq_checks: [POSITIVE, broken] });
  const p = await pipeline("sqlite", [table, LINGERING]);
  const sink = await collector();
  await runUntil(p, sink, 2);
  expect(sink.eventsOf("t").map(({ eventType }) => eventType)).toEqual(["START", "FAIL"]);
  expect(sink.eventsOf("t")[1].outputs[0].facets.dataQualityAssertions.assertions).toMatchObject([
    { assertion: "positive", success: false, params: { violations: 1 } },
    { assertion: "broken", success: false },
  ]);
  expect(JSON.stringify(sink.requests)).not.toContain("private");
});

test.each(["silent", "dead"])("a %s collector costs a run one warning and nothing else", async (state) => {
  const p = await pipeline("sqlite", [rebuilt("t", "SELECT 1 AS n")]);
  const sink = await collector(() => undefined);
  if (state === "dead") sink.stop();
  const { code, stderr } = await tollkeeper(p.root, ["run"], { env: sink.env });
  expect(code).toBe(0);
  expect(stderr.match(/OpenLineage/g)).toHaveLength(1);
  expect(await p.signals()).toEqual(["t"]);
});
