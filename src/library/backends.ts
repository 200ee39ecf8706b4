import type { WriteAccess } from "./database";
import { NO_OPTIONS, refuseUnknownOf } from "./known-options";

type NoOptions = Readonly<Record<string, never>>;

/**
 * Extend this to stage a table's write in a way of your own. `table` and `versionRef` are SQL that names a table.
 * The gate revokes the old signal just before it calls `publishVersion`, so nothing else may change live data.
 */
export abstract class BaseBackend {
  /** Clears what a killed run has left, prepares a stage and names it. */
  abstract createVersion(table: string, database: WriteAccess): string | Promise<string>;
  /** Makes the staged rows visible in one step, and removes the stage. */
  abstract publishVersion(table: string, versionRef: string, database: WriteAccess): void | Promise<void>;
  abstract rollbackVersion(table: string, versionRef: string, database: WriteAccess): void | Promise<void>;
}

/** Writes the table itself. A failed check only withholds the signal. */
export class SqlPassthroughBackend extends BaseBackend {
  readonly type = "passthrough";

  constructor(options?: NoOptions) {
    super();
    refuseUnknownOf(SqlPassthroughBackend, new.target, options, NO_OPTIONS);
  }

  createVersion(table: string): string {
    return table;
  }

  publishVersion(): void {}

  rollbackVersion(table: string): void {
    process.emitWarning(`${table} was written in place, so its rows cannot be rolled back.`, "TollkeeperWarning");
  }
}

/** Writes and checks inside one transaction, and publishes by committing. It takes SQL only. */
export class TransactionBackend {
  readonly type = "transaction";

  constructor(options?: NoOptions) {
    refuseUnknownOf(TransactionBackend, new.target, options, NO_OPTIONS);
  }
}

/** Writes and checks a copy of the table, and then puts its rows in place. */
export class SwapBackend {
  readonly type = "swap";

  constructor(options?: NoOptions) {
    refuseUnknownOf(SwapBackend, new.target, options, NO_OPTIONS);
  }
}

/** Writes and checks a copy of a CSV file, and renames it into place. It needs no connection. */
export class CsvBackend {
  readonly type = "csv";
  /** The published file, relative to `root`. It may be a template. */
  readonly path: string;

  constructor(options: { readonly path: string }) {
    refuseUnknownOf(CsvBackend, new.target, options, { path: true });
    this.path = options.path;
  }
}

/** Writes and checks a branch of an Iceberg table on Spark, and fast-forwards main. */
export class IcebergBackend {
  readonly type = "iceberg";

  constructor(options?: NoOptions) {
    refuseUnknownOf(IcebergBackend, new.target, options, NO_OPTIONS);
  }
}

/** Writes and checks a shallow clone of a Delta table on Spark, and overwrites it from that. */
export class DeltaBackend {
  readonly type = "delta";

  constructor(options?: NoOptions) {
    refuseUnknownOf(DeltaBackend, new.target, options, NO_OPTIONS);
  }
}

export type Backend = BaseBackend | TransactionBackend | SwapBackend | CsvBackend | IcebergBackend | DeltaBackend;
