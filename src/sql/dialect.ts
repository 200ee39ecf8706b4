/** `lower` and `upper` fold unquoted names and keep quoted ones; the other two ignore quotes. */
export type CaseRule = "lower" | "upper" | "insensitive" | "sensitive";

/** How one engine's SQL differs from the rest. */
export interface Dialect {
  /** sqlglot's name, or `common`. */
  readonly name: string;

  /** The characters that open a quoted name. We write with the first. */
  readonly nameQuotes: string;
  /** `"` is a string's quote wherever it is not a name's. `either` tries the standard first, then backslashes. */
  readonly backslashEscapes: boolean | "either";
  /** `$$…$$` and `$tag$…$tag$`. */
  readonly dollarQuotes: boolean;
  readonly tripleQuotes: boolean;
  /** `r'…'`, in which a backslash escapes nothing. */
  readonly rawStrings: boolean;
  /** `q'[…]'`. */
  readonly delimitedStrings: boolean;
  /** What starts a comment to the end of the line, besides `--`. */
  readonly lineComment?: "#" | "//";
  readonly nestedComments: boolean;
  /** `--` needs a space after it, and the engine runs what is inside a comment that starts with `!`. */
  readonly mysqlComments: boolean;

  readonly tableCase: CaseRule;
  /** For columns, aliases and CTEs. */
  readonly columnCase: CaseRule;
  /** What a connection's `database` is to a table: the part before its schema, or the schema itself. */
  readonly databaseIs: "catalog" | "schema";
  readonly defaultDatabase?: string;
  readonly defaultSchema?: string;
  /** What `USE x` selects. */
  readonly useSelects: "database" | "schema";
  /** One pair of quotes may hold a whole dotted name, and a project's name may have dashes. */
  readonly pathNames: boolean;
  /** A query may read a file by naming it: parquet.`/path`, or `'x.csv'`. */
  readonly fileRelations: boolean;
  /** `FROM t, t.items` unnests a column. */
  readonly nestedRelations: boolean;
  /** A schema whose tables are all temporary, in lower case. */
  readonly temporarySchema?: string;

  /** The command-line client whose own commands a script may hold. */
  readonly client?: "psql" | "mysql" | "sqlite" | "sqlcmd" | "sqlplus" | "bang";
  /** Where `BEGIN … END` holds statements: nowhere, in a routine or trigger, or also on its own. */
  readonly blocks: "none" | "routines" | "anywhere";
  /** DECLARE opens a section that runs on to a block's END. */
  readonly declareSections: boolean;
  /** Statements need no `;` between them, `alias = value` names a column, and a CTE can be written through. */
  readonly transactSql: boolean;
  /** Without RECURSIVE, a CTE sees: earlier ones only, also itself after a UNION, or all of its WITH. */
  readonly cteSees: "earlier" | "itself" | "all";
  /** A select item may use the alias of an earlier one. */
  readonly lateralAliases: boolean;
  /** `x -> …` is a function, not a step into JSON. */
  readonly lambdas: boolean;
  /** `SELECT … INTO x` creates a table, rather than setting a variable. */
  readonly selectIntoTable: boolean;
  /** `FROM dual` reads nothing. */
  readonly dual: boolean;
}

const STANDARD: Dialect = {
  name: "standard",
  nameQuotes: '"',
  backslashEscapes: false,
  dollarQuotes: false,
  tripleQuotes: false,
  rawStrings: false,
  delimitedStrings: false,
  nestedComments: false,
  mysqlComments: false,
  tableCase: "insensitive",
  columnCase: "insensitive",
  databaseIs: "catalog",
  useSelects: "database",
  pathNames: false,
  fileRelations: false,
  nestedRelations: false,
  blocks: "routines",
  declareSections: false,
  transactSql: false,
  cteSees: "earlier",
  lateralAliases: false,
  lambdas: false,
  selectIntoTable: false,
  dual: false,
};

const common: Dialect = {
  ...STANDARD,
  name: "common",
  temporarySchema: "pg_temp",
  nameQuotes: '"`',
  backslashEscapes: "either",
  dollarQuotes: true,
  useSelects: "schema",
  fileRelations: true,
  client: "psql",
  blocks: "anywhere",
  lateralAliases: true,
  lambdas: true,
  selectIntoTable: true,
  dual: true,
};

const postgres: Dialect = {
  ...STANDARD,
  name: "postgres",
  dollarQuotes: true,
  nestedComments: true,
  tableCase: "lower",
  columnCase: "lower",
  defaultSchema: "public",
  temporarySchema: "pg_temp",
  client: "psql",
  selectIntoTable: true,
};

const redshift: Dialect = {
  ...postgres,
  name: "redshift",
  nestedRelations: true,
  backslashEscapes: "either",
  tableCase: "insensitive",
  columnCase: "insensitive",
  lateralAliases: true,
};

const duckdb: Dialect = {
  ...STANDARD,
  name: "duckdb",
  dollarQuotes: true,
  nestedComments: true,
  defaultSchema: "main",
  temporarySchema: "temp",
  fileRelations: true,
  client: "sqlite",
  blocks: "none",
  lateralAliases: true,
  lambdas: true,
};

const sqlite: Dialect = {
  ...STANDARD,
  name: "sqlite",
  nameQuotes: '"`[',
  defaultSchema: "main",
  temporarySchema: "temp",
  client: "sqlite",
  cteSees: "all",
};

const mysql: Dialect = {
  ...STANDARD,
  name: "mysql",
  nameQuotes: "`",
  backslashEscapes: true,
  lineComment: "#",
  mysqlComments: true,
  tableCase: "sensitive",
  databaseIs: "schema",
  useSelects: "schema",
  client: "mysql",
  dual: true,
};

// Athena's DDL quotes with backticks.
const trino: Dialect = { ...STANDARD, name: "trino", nameQuotes: '"`', useSelects: "schema", lambdas: true };

const snowflake: Dialect = {
  ...STANDARD,
  name: "snowflake",
  backslashEscapes: true,
  dollarQuotes: true,
  lineComment: "//",
  tableCase: "upper",
  columnCase: "upper",
  defaultSchema: "PUBLIC",
  client: "bang",
  blocks: "anywhere",
  declareSections: true,
  cteSees: "itself",
  lateralAliases: true,
  lambdas: true,
  dual: true,
};

const hive: Dialect = {
  ...STANDARD,
  name: "hive",
  nameQuotes: "`",
  backslashEscapes: true,
  databaseIs: "schema",
  defaultSchema: "default",
  useSelects: "schema",
  client: "bang",
  blocks: "none",
};

const spark: Dialect = {
  ...hive,
  name: "spark",
  dollarQuotes: true,
  rawStrings: true,
  nestedComments: true,
  defaultDatabase: "spark_catalog",
  temporarySchema: "global_temp",
  fileRelations: true,
  blocks: "anywhere",
  lateralAliases: true,
  lambdas: true,
};

const bigquery: Dialect = {
  ...STANDARD,
  name: "bigquery",
  nameQuotes: "`",
  backslashEscapes: true,
  tripleQuotes: true,
  lineComment: "#",
  tableCase: "sensitive",
  pathNames: true,
  nestedRelations: true,
  temporarySchema: "_session",
  blocks: "anywhere",
};

const tsql: Dialect = {
  ...STANDARD,
  name: "tsql",
  nameQuotes: '["',
  nestedComments: true,
  defaultSchema: "dbo",
  client: "sqlcmd",
  blocks: "anywhere",
  transactSql: true,
  cteSees: "itself",
  selectIntoTable: true,
};

const oracle: Dialect = {
  ...STANDARD,
  name: "oracle",
  delimitedStrings: true,
  tableCase: "upper",
  columnCase: "upper",
  client: "sqlplus",
  blocks: "anywhere",
  declareSections: true,
  cteSees: "itself",
  dual: true,
};

const DIALECTS: ReadonlyMap<string, Dialect> = new Map(
  Object.entries({
    postgres,
    postgresql: postgres,
    greenplum: postgres,
    materialize: postgres,
    risingwave: postgres,
    redshift,
    duckdb,
    sqlite,
    mysql,
    mariadb: mysql,
    trino,
    presto: { ...trino, name: "presto" },
    athena: { ...trino, name: "athena" },
    snowflake,
    hive,
    spark,
    spark2: spark,
    sparksql: spark,
    databricks: { ...spark, name: "databricks", defaultDatabase: undefined },
    bigquery,
    tsql,
    mssql: tsql,
    fabric: tsql,
    oracle,
  }),
);

/** The names that have rules of their own. */
export const DIALECT_NAMES: readonly string[] = [...DIALECTS.keys()];

/** Any other name, or none, gives the permissive common dialect. */
export function dialectNamed(name?: string): Dialect {
  return DIALECTS.get(name?.toLowerCase() ?? "") ?? common;
}
