import type { PlannedStatement } from "../model/plan";
import { where } from "./queries";
import { shapeOf, type Script } from "./shape";
import { prefixed } from "./steps";

/** The script with its write mode spelt out in the plainest SQL, for a dry run and for a backend to judge. */
export function spelledOut(script: Script, target: string): PlannedStatement[] {
  const { steps, mode, partition } = script;
  const shape = mode && shapeOf(script);
  if (!shape || "message" in shape) return steps.map(({ statement }) => statement);
  const core = shape.core.map(({ statement }) => statement);
  const start = mode === "replace" ? `CREATE TABLE ${target} AS\n` : `INSERT INTO ${target}\n`;
  const deletion = { sql: `DELETE FROM ${target}${where(partition)}`, locate: () => undefined };
  return [
    ...shape.before.map(({ statement }) => statement),
    ...(mode === "replace_partition" ? [deletion] : []),
    ...(shape.isQuery ? [prefixed(start, core[0]!)] : core),
    ...shape.after.map(({ statement }) => statement),
  ];
}
