import type { OnConnection } from "./connection";
import type { WriteAccess } from "./database";
import { refuseUnknownOf, type OptionNames } from "./known-options";

export interface OperatorOptions {
  /** The default is `write_<table>`. */
  readonly taskId?: string;
}

const OPERATOR_OPTIONS: OptionNames<OperatorOptions> = { taskId: true };

export interface OperatorContext extends WriteAccess {
  /** Where the write must land: SQL that names a table, or a file's path. */
  readonly target: string;
}

/** Extend this for a write of your own, and register a strategy for your class. */
export abstract class BaseOperator {
  readonly taskId: string | undefined;

  constructor(options: OperatorOptions = {}) {
    refuseUnknownOf(BaseOperator, new.target, options, OPERATOR_OPTIONS);
    this.taskId = options.taskId;
  }

  /** Throw to fail the write. */
  abstract execute(context: OperatorContext): void | Promise<void>;
}

export interface FunctionOperatorOptions extends OperatorOptions {
  readonly run: (context: OperatorContext) => unknown;
}

/** Writes by calling a function. */
export class FunctionOperator extends BaseOperator {
  readonly #run: FunctionOperatorOptions["run"];

  constructor(options: FunctionOperatorOptions) {
    super(options);
    refuseUnknownOf(FunctionOperator, new.target, options, { ...OPERATOR_OPTIONS, run: true });
    this.#run = options.run;
  }

  async execute(context: OperatorContext): Promise<void> {
    await this.#run(context);
  }
}

export interface SqlOperatorOptions extends OperatorOptions, OnConnection {
  /** One or more statements. It may be a template. */
  readonly sql: string;
}

/** Writes by running SQL. */
export class SqlOperator implements SqlOperatorOptions {
  readonly sql: string;
  readonly taskId: string | undefined;
  readonly connection: OnConnection["connection"];
  readonly connId: string | undefined;

  constructor(options: SqlOperatorOptions) {
    refuseUnknownOf(SqlOperator, new.target, options, {
      ...OPERATOR_OPTIONS,
      sql: true,
      connection: true,
      connId: true,
    });
    this.sql = options.sql;
    this.taskId = options.taskId;
    this.connection = options.connection;
    this.connId = options.connId;
  }
}

export interface CommandOperatorOptions extends OperatorOptions {
  /** A program and its arguments, run with no shell. `{table}` becomes the place to write, and templates are rendered. */
  readonly command: readonly string[];
}

/** Writes by running a program. */
export class CommandOperator {
  /** A strategy may change this. */
  command: readonly string[];
  readonly taskId: string | undefined;

  constructor(options: CommandOperatorOptions) {
    refuseUnknownOf(CommandOperator, new.target, options, { ...OPERATOR_OPTIONS, command: true });
    this.command = options.command;
    this.taskId = options.taskId;
  }
}

export type Operator = SqlOperator | CommandOperator | BaseOperator;
