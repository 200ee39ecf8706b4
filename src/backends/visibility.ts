import type { Engine } from "../model/connection";
import type { BackendSpec } from "./schema";

/** Engines that query other engines' tables. */
const FEDERATING: readonly Engine[] = ["trino", "spark"];

/** Why checks that run through another connection, on `checker`, could not see what the backend has staged. */
export function hiddenStage({ type }: BackendSpec, writer: Engine | undefined, checker: Engine): string | undefined {
  if (type === "transaction") return "only the writing session sees inside its transaction";
  if (type === "passthrough" || writer === undefined || writer === checker) return undefined;
  if (type === "iceberg") return "only Spark can name the branch";
  return FEDERATING.includes(checker) ? undefined : `the stage is a table on ${writer}, which ${checker} cannot read`;
}
