import type { Dialect } from "../sql/dialect";

/** A parsed script whose table names are resolved. */
export interface ResolvedScript {
  readonly text: string;
  readonly dialect: Dialect;
}
