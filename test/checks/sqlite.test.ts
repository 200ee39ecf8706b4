import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";
import { openConnection } from "../../src/connections/open";
import { describeChecks } from "./suite";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "tollkeeper-"));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

describeChecks("sqlite", () =>
  openConnection({ id: "it", type: "sqlite", path: "shop.db", protected: false }, { root, env: {} }),
);
