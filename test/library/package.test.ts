import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import * as library from "../../src/index";
import { scratch } from "../support/scratch";

const repository = path.join(import.meta.dirname, "../..");

/** A folder that has the package installed, and nothing else but Node's types. */
function consumer(files) {
  const manifest = fs.readFileSync(path.join(repository, "package.json"));
  const root = scratch({ ...files, "node_modules/tollkeeper/package.json": manifest });
  const link = (from, to) => fs.symlinkSync(path.join(repository, from), path.join(root, to), "junction");
  link("dist", "node_modules/tollkeeper/dist");
  fs.mkdirSync(path.join(root, "node_modules/@types"));
  for (const name of ["@types/node", "undici-types"]) link(`node_modules/${name}`, `node_modules/${name}`);
  return root;
}

test("import and require give every export, and load no driver", () => {
  const root = consumer({
    "main.mjs": `
      import { createRequire } from "node:module";
      import { ${Object.keys(library).join(", ")} } from "tollkeeper";
      const require = createRequire(import.meta.url);
      const { sources, sinks } = extractLineage("INSERT INTO mart.visits SELECT * FROM door.counts JOIN door.sites USING (id)");
      const loaded = Object.keys(require.cache).map((file) => require("node:path").basename(file));
      console.log(JSON.stringify([[...sources, ...sinks], require("tollkeeper").Tollkeeper === Tollkeeper, loaded]));`,
  });
  const printed = execFileSync(process.execPath, ["main.mjs"], { cwd: root, encoding: "utf8" });
  const [tables, isOneCopy, loaded] = JSON.parse(printed);
  expect([tables, isOneCopy]).toEqual([["door.counts", "door.sites", "mart.visits"], true]);
  expect(loaded.filter((file) => file !== "index.js")).toEqual([]);
});

test("the examples of the manual type-check with only Node's types", { timeout: 300_000 }, () => {
  execFileSync(process.execPath, ["esbuild.config.mjs", "--types"], { cwd: repository });
  const manual = fs.readFileSync(path.join(repository, "docs/library.md"), "utf8");
  const examples = [...manual.matchAll(/^```ts\r?\n(.*?)^```/gms)].map(([, code]) => code).join("\n");
  expect(examples).toContain("await using");
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2022", lib: ["es2022"] };
  const root = consumer({
    "main.mts": examples,
    // With links followed, the repository's own packages would be found.
    "tsconfig.json": { compilerOptions: { ...compilerOptions, types: ["node"], preserveSymlinks: true } },
  });
  const { stdout, status } = spawnSync(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", root]);
  expect([String(stdout), status]).toEqual(["", 0]);
});
