import { afterAll, beforeAll } from "vitest";
import { openConnection } from "../../src/connections/open";
import { startPostgres } from "../support/servers/postgres";
import { describeChecks } from "./suite";

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

describeChecks("postgres", () =>
  openConnection({ id: "it", type: "postgres", url: server.url, protected: false }, { root: ".", env: {} }),
);
