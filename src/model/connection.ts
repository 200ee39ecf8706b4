/** A connection's `type`: a name in the list of engines. */
export type Engine = string;

/** A connection as the config gives it, with `${env:…}` filled in. It holds secrets: never log or store it. */
export interface ConnectionSettings {
  readonly id: string;
  readonly type: Engine;
  readonly protected: boolean;
  /** SQLite's file, relative to the project root. */
  readonly path?: string;
  /** `path` is a CSV file, which SQLite only reads into a temporary database. */
  readonly csv?: boolean;
  readonly url?: string;
  readonly host?: string;
  readonly port?: number;
  readonly user?: string;
  readonly password?: string;
  readonly database?: string;
  readonly schema?: string;
  /** Engine-specific settings, under the names that a URL's query uses: `sslmode`, `role`, `warehouse`… */
  readonly options?: Readonly<Record<string, string>>;
}

/** Which database a signal speaks for. Known without connecting, and free of secrets. */
export interface DatabaseIdentity {
  readonly engine: string;
  readonly host?: string;
  readonly port?: number;
  readonly database?: string;
  readonly schema?: string;
  /** SQLite's file, relative to the project root, with `/`. */
  readonly path?: string;
}

export function isSameDatabase(one: DatabaseIdentity, other: DatabaseIdentity): boolean {
  return (["engine", "host", "port", "database", "schema", "path"] as const).every((key) => one[key] === other[key]);
}

export function describeDatabase({ engine, host, port, database, schema, path }: DatabaseIdentity): string {
  if (path !== undefined) return `${engine} ${path}`;
  const name = [database, schema].filter(Boolean).join(".");
  return `${engine} ${host ?? ""}${port === undefined ? "" : `:${port}`}/${name}`;
}

export type StoreLocation =
  /** `path` is relative to the project root. */
  | { readonly kind: "file"; readonly path: string }
  | { readonly kind: "connection"; readonly connection: ConnectionSettings };
