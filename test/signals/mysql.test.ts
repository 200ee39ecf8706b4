import { afterAll, beforeAll } from "vitest";
import { startMySql, type MySqlServer } from "../support/servers/mysql";
import { serverStoreSuite } from "./server-suite";

let server: MySqlServer;
beforeAll(async () => void (server = await startMySql()));
afterAll(() => server?.stop());

serverStoreSuite("mysql", () => server.createDatabase());
