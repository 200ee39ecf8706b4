/** VS Code's `defaultSnippets`. A string that starts with `^` is inserted without quotes. */
interface Snippet {
  readonly label: string;
  readonly body: object;
}

export const TABLE_SNIPPETS: readonly Snippet[] = [
  { label: "Table written by a SQL file", body: { table: "${1:name}", file: "${2:sql/$1.sql}", dq_checks: [] } },
  {
    label: "Table with one partition a day",
    body: {
      table: "${1:name}",
      file: "${2:sql/$1.sql}",
      write: "replace_partition",
      partition: "${3:day} = '{{ ds }}'",
      dq_checks: [],
    },
  },
  { label: "Table written by a command", body: { table: "${1:name}", command: ["${2:program}"], dq_checks: [] } },
  { label: "Table that something else loads", body: { table: "${1:name}", dq_checks: [] } },
];

const CHECK_KEYS = {
  not_null: { columns: ["${2:column}"] },
  unique: { columns: ["${2:column}"] },
  row_count: { min: "^${2:1}" },
  expression: { expression: "${2:condition}" },
  accepted_values: { column: "${2:column}", values: ["${3:value}"] },
  range: { column: "${2:column}", min: "^${3:0}", max: "^${4:100}" },
  pattern: { column: "${2:column}", regex: "${3:regex}" },
  references: { column: "${2:column}", to: "${3:table}", to_column: "${4:id}" },
  freshness: { column: "${2:column}", max_age: "${3:24h}" },
  schema: { columns: ["${2:column}"] },
};

export const CHECK_SNIPPETS: readonly Snippet[] = [
  ...Object.entries(CHECK_KEYS).map(([type, keys]) => ({
    label: `${type} check`,
    body: { name: `\${1:${type}}`, type, ...keys },
  })),
  { label: "SQL check", body: { name: "${1:name}", sql: "SELECT * FROM {table} WHERE ${2:violation}" } },
  { label: "SQL check in a file", body: { name: "${1:name}", file: "${2:checks/$1.sql}" } },
];
