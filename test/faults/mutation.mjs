import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as esbuild from "esbuild";

const root = path.join(import.meta.dirname, "../..");
const require = createRequire(path.join(root, "package.json"));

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
    build.onLoad({ filter: /\/src\/(gate|signals|backends)\/.*\.ts$/ }, ({ path: file }) => ({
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
