import { afterAll, beforeAll } from "vitest";
import { startMySql, type MySqlServer } from "../support/servers/mysql";
import { describeMySql } from "../connections/mysql-suite";

let server: MySqlServer;
beforeAll(async () => void (server = await startMySql({ flavour: "mysql" })));
afterAll(() => server?.stop());

describeMySql("MySQL", () => server);
