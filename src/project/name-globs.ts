import picomatch from "picomatch";
import { displayName, foldCase, parseTableName, storedPart, tableKey, type TableName } from "../sql/names";
import type { Naming } from "./table";

export type NameTest = (table: { readonly name: TableName; readonly key: string }, naming: Naming) => boolean;

/** Matches tables against names and globs, under each dialect's case rules and with or without their defaults. */
export function nameGlobs(patterns: readonly string[]): NameTest {
  if (patterns.length === 0) return () => false;
  const tests = new Map<Naming, (table: Parameters<NameTest>[0]) => boolean>();
  return (table, naming) => {
    if (!tests.has(naming)) tests.set(naming, compile(patterns, naming));
    return tests.get(naming)!(table);
  };
}

function compile(
  patterns: readonly string[],
  { dialect, defaults }: Naming,
): (table: Parameters<NameTest>[0]) => boolean {
  const folded = ({ parts }: TableName): string => parts.map((part) => foldCase(part, dialect.tableCase)).join(".");
  const names = patterns.map((pattern) => parseTableName(pattern, dialect));
  // Unfolded too, since names are shown without their quotes: `Orders` may stand for `"Orders"`.
  const spellings = new Set(names.flatMap((name) => [folded(name), displayName(name)]));
  const globs = [...spellings].filter((spelling) => /[*?[{]/.test(spelling));
  for (const { parts } of names) spellings.add(parts.map((part) => storedPart(part, dialect)).join("."));
  const matchesGlob = picomatch(globs, { dot: true, nonegate: true, noextglob: true });
  const matches = (spelling: string): boolean => spellings.has(spelling) || matchesGlob(spelling);
  const homes = ["t", "s.t"].map((name) =>
    tableKey(parseTableName(name, dialect), dialect, defaults).slice(0, -name.length),
  );
  return ({ name, key }) =>
    matches(folded(name)) ||
    matches(key) ||
    homes.some((home) => key.startsWith(home) && matches(key.slice(home.length)));
}
