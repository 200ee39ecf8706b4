/** The upsert clause that SQLite and PostgreSQL share. */
export function onConflict(key: readonly string[], columns: readonly string[]): string {
  return `ON CONFLICT (${key.join(", ")}) DO UPDATE SET ${columns.map((name) => `${name} = excluded.${name}`).join(", ")}`;
}
