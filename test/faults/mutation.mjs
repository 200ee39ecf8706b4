import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";
import settings from "../../vitest.config.mjs";

const root = path.join(import.meta.dirname, "../..");
const require = createRequire(path.join(root, "package.json"));
let loaded = 0;

/** A source file's text as the mutant has it. */
export function mutated({ edits }, file, text) {
  return edits
    .filter(([name]) => path.join(root, "src", name) === path.normalize(file))
    .reduce((result, [name, from, to]) => {
      if (!result.includes(from)) throw new Error(`src/${name} no longer has ${from}; update test/faults/mutants.mjs.`);
      return result.replaceAll(from, to);
    }, text);
}

/** Bundles the CLI with a mutant's edits. The checkout is left as it is. */
export async function buildMutant(mutant, outfile) {
  const setup = (build) => {
    build.onLoad({ filter: /\/src\/.*\.ts$/ }, ({ path: file }) => ({
      contents: mutated(mutant, file, fs.readFileSync(file, "utf8")),
      loader: "ts",
    }));
    // What the real build has split off lies beside the output already.
    build.onResolve({ filter: /^[^.]/ }, ({ path: name }) => {
      const vendor = `./vendor-${name.replaceAll("/", "-")}.js`;
      return fs.existsSync(path.join(path.dirname(outfile), vendor)) ? { path: vendor, external: true } : undefined;
    });
  };
  await esbuild.build({
    entryPoints: [path.join(root, "src/cli/main.ts")],
    outfile,
    bundle: true,
    platform: "node",
    supported: { "dynamic-import": false },
    define: { BUNDLE_DIRECTORY: "__dirname", PACKAGE_VERSION: JSON.stringify(require("./package.json").version) },
    alias: { "jsonc-parser": require.resolve("jsonc-parser/lib/esm/main.js") },
    plugins: [{ name: "mutant", setup }],
  });
}

/** Loads a module of the tests, with a mutant's edits to the source that it imports. */
export async function loadMutated(mutant, entryPoint) {
  const outfile = path.join(root, `node_modules/.cache/tollkeeper/mutated-${process.pid}-${++loaded}.cjs`);
  const setup = (build) => {
    build.onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
      contents: mutated(mutant, file, fs.readFileSync(file, "utf8")),
      loader: "ts",
    }));
    // It finds the checkout by its own path.
    build.onResolve({ filter: /node-runtime\.cjs$/ }, (found) => ({
      path: path.join(found.resolveDir, found.path),
      external: true,
    }));
  };
  await esbuild.build({
    entryPoints: [entryPoint],
    outfile,
    bundle: true,
    platform: "node",
    packages: "external",
    define: settings.define,
    plugins: [{ name: "mutant", setup }],
  });
  try {
    return require(outfile);
  } finally {
    fs.rmSync(outfile);
  }
}
