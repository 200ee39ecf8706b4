const TABLE = "{table}";
export const PARTITION = "{partition}";

export const NO_PARTITION = `The check uses ${PARTITION}, but its table has no "partition".`;

export interface PlaceholderNeeds {
  /** The table's backend writes to another place until the checks have passed. */
  readonly stagesElsewhere: boolean;
  readonly hasPartition: boolean;
}

/** Why this SQL cannot check its table, if it cannot. */
export function missingPlaceholder(
  spec: { readonly name: string; readonly type?: string; readonly expect?: "true" },
  sql: string,
  { stagesElsewhere, hasPartition }: PlaceholderNeeds,
): string | undefined {
  if ((spec.type ?? "sql") !== "sql") return undefined;
  if (sql.includes(PARTITION) && !hasPartition) return NO_PARTITION;
  if (sql.includes(TABLE) || (spec.expect && !stagesElsewhere)) return undefined;
  const reason = spec.expect ? "the table's backend stages the new rows elsewhere" : "it stands for the table to check";
  return `The SQL of the check "${spec.name}" must contain ${TABLE}: ${reason}.`;
}

/** In one pass, so that a name or predicate that holds a placeholder's text stays as it is. */
export function fillPlaceholders(sql: string, table: string, partition: string): string {
  return sql.replace(/\{table\}|\{partition\}/g, (placeholder) => (placeholder === TABLE ? table : partition));
}
