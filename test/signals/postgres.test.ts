import { afterAll, beforeAll } from "vitest";
import { startPostgres, type PostgresServer } from "../support/servers/postgres";
import { serverStoreSuite } from "./server-suite";

let server: PostgresServer;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

serverStoreSuite("postgres", () => server.createDatabase());
