import path from "node:path";

/** A file's path as a project spells it. */
export function pathIn(root: string, file: string): string {
  return path.relative(root, file).split(path.sep).join("/");
}

export function isWithin(folder: string, file: string): boolean {
  const relative = pathIn(folder, file);
  return relative !== ".." && !relative.startsWith("../") && !path.isAbsolute(relative);
}
