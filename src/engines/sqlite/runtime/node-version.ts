/** better-sqlite3 crashes an older Node outright. The CLI has left one by now, but a user of the library may be on it. */
export function requireRecentNode(): void {
  if (Number(process.versions.napi) >= 10) return;
  throw new Error(`SQLite needs Node 22.14 or later, and this is Node ${process.versions.node}`);
}
