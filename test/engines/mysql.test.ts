import { afterAll, beforeAll } from "vitest";
import { serverStoreSuite } from "../signals/server-suite";
import { startMySql, type MySqlServer } from "../support/servers/mysql";
import { describeMySql } from "../connections/mysql-suite";

let server: MySqlServer;
beforeAll(async () => void (server = await startMySql({ flavour: "mysql" })));
afterAll(() => server?.stop());

describeMySql("MySQL", () => server);
serverStoreSuite("mysql", () => server.createDatabase());
