import { afterAll, beforeAll } from "vitest";
import { startMySql, type MySqlServer } from "../support/servers/mysql";
import { describeMySql } from "./mysql-suite";

let server: MySqlServer;
beforeAll(async () => void (server = await startMySql()));
afterAll(() => server?.stop());

describeMySql("MariaDB", () => server);
