/** Parts a file's path from a column in the name of a view. */
export const AS_WRITTEN = " with the text of ";

/** SQL that names a CSV file on a local connection, where every table is a file and its name is its path. */
export function csvTable(path: string): string {
  return `"${path.replaceAll('"', '""')}"`;
}

/** The same rows with one column as the file spells it, such as 1.50 where the table has the number 1.5. */
export function withTextOf(column: string, table: string): string {
  return table.slice(0, -1) + csvTable(AS_WRITTEN + column).slice(1);
}
