import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLI } from "../support/cli";
import { scratch } from "../support/scratch";
import { queryPostgres, startPostgres, type PostgresServer } from "../support/servers/postgres";

const PAGE = fs.readFileSync(path.join(import.meta.dirname, "../../docs/adopting.md"), "utf8");
const [introduction, ...sections] = PAGE.split(/^## /m);
const [, SOURCE_TABLES] = /^```sql\n([^]*?)^```/m.exec(introduction);
const RECIPES = sections.filter((section) => section.includes("```")).map(recipeOf);

/** A code block is a file when a path stands above it. A console block has commands, each with some of its output. */
function recipeOf(section: string) {
  const files = [...section.matchAll(/^`(\S+)`\n\n```\w+\n([^]*?)^```/gm)].map(([, name, text]) => [name, text]);
  const [, session] = /^```console\n([^]*?)^```/m.exec(section);
  const steps = session
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [command, ...shown] = step.trim().split("\n");
      return { command, shown, status: Number(/# exits with (\d)/.exec(command)?.[1] ?? 0) };
    });
  return { title: section.split("\n")[0], files: Object.fromEntries(files), steps };
}

let server: PostgresServer;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());

function typeIn(root: string, command: string, url: string) {
  const PATH = [server.bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter);
  const script = `tollkeeper() { node "$CLI" "$@"; }; exec 2>&1; ${command}`;
  return spawnSync("sh", ["-c", script], { cwd: root, env: { PATH, CLI, DATABASE_URL: url }, encoding: "utf8" });
}

const squeezed = (text: string) => text.replace(/ +/g, " ").trim();

test("the page lists every recipe", () => {
  const listed = [...introduction.matchAll(/\[([^\]]+)\]\(#/g)].map(([, title]) => title);
  expect(RECIPES.map(({ title }) => title)).toEqual(listed);
});

test.each(RECIPES)("the recipe $title does what the page shows", async ({ files, steps }) => {
  const url = await server.createDatabase();
  await queryPostgres(url, SOURCE_TABLES);
  const root = scratch(files);
  for (const { command, shown, status } of steps) {
    const ended = typeIn(root, command, url);
    expect(ended.status, `${command}\n${ended.stdout}`).toBe(status);
    for (const line of shown) expect(squeezed(ended.stdout)).toContain(squeezed(line));
  }
  if (files[".tollkeeper.json"]) expect(typeIn(root, "tollkeeper check --strict", url)).toMatchObject({ status: 0 });
});
