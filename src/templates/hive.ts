/**
 * Whether an undefined `${name}` at this offset should reach the engine as it is. Hive and Spark fill in a name that
 * the script has `SET`, and Hive scripts show their usage in comments, with names for the caller's shell.
 */
export function isLeftToEngine(name: string, source: string, offset: number): boolean {
  const before = source.slice(0, offset);
  if (
    before
      .slice(before.lastIndexOf("\n") + 1)
      .trimStart()
      .startsWith("--")
  )
    return true;
  const finished = before.replace(/--.*/g, "").split(";").slice(0, -1);
  return finished.some((statement) => /^\s*SET\s+(?:hivevar:|hiveconf:)?([\w.-]+)\s*=/i.exec(statement)?.[1] === name);
}
