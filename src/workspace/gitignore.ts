import fs from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { readTextFile } from "./read-file";

/** One ignore file. */
interface Rules {
  readonly patterns: Ignore;
  /** Turns a project path into one relative to the file's folder. */
  readonly relative: (path: string) => string;
}

/** The ignore files in force in one folder, the nearest first. */
export type Ignores = readonly Rules[];

/** A folder's path ends with `/`. */
export function isIgnored(ignores: Ignores, projectPath: string): boolean {
  for (const { patterns, relative } of ignores) {
    const { ignored, unignored } = patterns.test(relative(projectPath));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Those of the repository that holds the root, if one does, from the root's parent up. */
export function ignoresAbove(root: string): Ignores {
  const ignores: Rules[] = [];
  for (let folder = root; ; folder = path.dirname(folder)) {
    const prefix = folder === root ? "" : `${path.relative(folder, root).replaceAll(path.sep, "/")}/`;
    const isTop = fs.existsSync(path.join(folder, ".git"));
    for (const name of [...(folder === root ? [] : [".gitignore"]), ...(isTop ? [".git/info/exclude"] : [])]) {
      ignores.push(...rulesIn(path.join(folder, name), (projectPath) => prefix + projectPath));
    }
    if (isTop) return ignores;
    if (folder === path.dirname(folder)) return [];
  }
}

/**
 * The rules inside a folder, which is "" or ends with `/`. We enter an ignored folder only when it is the root or
 * `include` names it, and the file that ignores it then has no say there.
 */
export function ignoresInside(root: string, folder: string, outer: Ignores, hasOwn: boolean): Ignores {
  const kept = outer.filter(({ patterns, relative }) => relative(folder) === "" || !patterns.ignores(relative(folder)));
  const own = hasOwn ? rulesIn(path.join(root, folder, ".gitignore"), (inside) => inside.slice(folder.length)) : [];
  return [...own, ...kept];
}

function rulesIn(file: string, relative: Rules["relative"]): Rules[] {
  const content = readTextFile(file);
  if (content.kind !== "text") return [];
  return [
    {
      patterns: ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true }).add(content.text),
      relative,
    },
  ];
}
