import type { Site } from "../model/backend";
import type { Value } from "../model/session";

/** More than any answer from a catalog. */
const MAX_ROWS = 10_000;

export async function execute({ session, signal }: Site, ...statements: string[]): Promise<void> {
  for (const sql of statements) await session.execute(sql, { signal });
}

export async function rowsOf({ session, signal }: Site, sql: string): Promise<readonly (readonly Value[])[]> {
  return (await session.query(sql, { signal, maxRows: MAX_ROWS })).rows;
}

/** The first column, as text. */
export async function valuesOf(site: Site, sql: string): Promise<string[]> {
  return (await rowsOf(site, sql)).map(([value]) => String(value));
}

export function refusal(backend: string, cause: string): Error {
  return new Error(`The ${backend} backend refuses, and has left the live data untouched: ${cause}.`);
}
