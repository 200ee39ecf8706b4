/** SQL that names a CSV file on a local connection, where every table is a file and its name is its path. */
export function csvTable(path: string): string {
  return `"${path.replaceAll('"', '""')}"`;
}
