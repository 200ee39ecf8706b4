import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../model/refusal";

export interface Collector {
  /** Never waits or throws. Events of one run arrive in order. */
  send(runId: string, event: () => object): void;
  /** Gives what is under way a moment to arrive, and then says why, if something did not. */
  close(): Promise<string | undefined>;
}

/** All that a collector can add to a run's time. */
const CLOSING_MS = 1000;

/** Where OpenLineage's own variables say to send events; undefined if nowhere. */
export function collectorFrom(env: Readonly<Record<string, string | undefined>>): Collector | undefined {
  const { OPENLINEAGE_URL: base, OPENLINEAGE_ENDPOINT: endpoint = "api/v1/lineage", OPENLINEAGE_API_KEY: key } = env;
  if (!base || env.OPENLINEAGE_DISABLED?.toLowerCase() === "true") return undefined;
  const closing = new AbortController();
  const queues = new Map<string, Promise<void>>();
  let failure: string | undefined;

  async function post(event: object): Promise<void> {
    const response = await fetch(`${base!.replace(/\/+$/, "")}/${endpoint.replace(/^\/+/, "")}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(event),
      signal: closing.signal,
      redirect: "error",
    }).catch((error: { cause?: { code?: string } }) => {
      // The error's own text may quote the URL or the key.
      throw new Error(`it could not be reached (${error.cause?.code ?? "check OPENLINEAGE_URL"})`);
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  }

  return {
    send(runId, event) {
      const sending = (queues.get(runId) ?? Promise.resolve()).then(() => post(event()));
      queues.set(
        runId,
        sending.catch((error: unknown) => void (failure ??= messageOf(error))),
      );
    },
    async close() {
      const late = sleep(CLOSING_MS, "it was too slow", { signal: closing.signal }).catch(() => undefined);
      const cause = await Promise.race([Promise.all(queues.values()).then(() => failure), late]);
      closing.abort();
      return cause;
    },
  };
}
