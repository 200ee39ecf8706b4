import type { Dialect } from "./dialect";

/* Each dialect states only how it differs from the standard, or from its nearest kin. */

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
  structPaths: false,
  selectIntoTable: false,
  dual: false,
  quirks: [],
};

export const common: Dialect = {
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
  structPaths: true,
  selectIntoTable: true,
  dual: true,
  quirks: ["guesses", "json-arrows"],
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
  quirks: ["symbol-operators", "converts-charsets", "names-calls"],
};

const redshift: Dialect = {
  ...postgres,
  name: "redshift",
  structPaths: true,
  nestedRelations: true,
  backslashEscapes: "either",
  tableCase: "insensitive",
  columnCase: "insensitive",
  lateralAliases: true,
  quirks: ["names-calls"],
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
  structPaths: true,
  quirks: ["leading-aliases", "json-arrows"],
};

const sqlite: Dialect = {
  ...STANDARD,
  name: "sqlite",
  nameQuotes: '"`[',
  defaultSchema: "main",
  temporarySchema: "temp",
  client: "sqlite",
  cteSees: "all",
  quirks: ["lax-quotes", "early-aliases"],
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
  quirks: ["rename-moves", "creates-by-name"],
};

// Athena's DDL quotes with backticks.
const trino: Dialect = {
  ...STANDARD,
  name: "trino",
  nameQuotes: '"`',
  useSelects: "schema",
  lambdas: true,
  structPaths: true,
};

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
  structPaths: true,
  dual: true,
  quirks: ["stages", "rename-moves"],
};

const hive: Dialect = {
  ...STANDARD,
  name: "hive",
  structPaths: true,
  nameQuotes: "`",
  backslashEscapes: true,
  databaseIs: "schema",
  defaultSchema: "default",
  useSelects: "schema",
  client: "bang",
  blocks: "none",
  quirks: ["rename-moves"],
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
  structPaths: true,
  quirks: ["streams"],
};

const bigquery: Dialect = {
  ...STANDARD,
  name: "bigquery",
  structPaths: true,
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
  quirks: ["no-recursive-keyword"],
};

const oracle: Dialect = {
  ...STANDARD,
  name: "oracle",
  structPaths: true,
  delimitedStrings: true,
  tableCase: "upper",
  columnCase: "upper",
  client: "sqlplus",
  blocks: "anywhere",
  declareSections: true,
  cteSees: "itself",
  dual: true,
  quirks: ["converts-charsets", "no-recursive-keyword"],
};

export const DIALECTS: ReadonlyMap<string, Dialect> = new Map(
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
