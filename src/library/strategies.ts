import { CommandOperator, FunctionOperator, SqlOperator, type Operator } from "./operators";

/** Points an operator at the place where its write is staged. Each write gets an instance of its own. */
export abstract class TollkeeperStrategy<O extends Operator = Operator> {
  /** `versionRef` is SQL that names the stage, or a file's path. */
  abstract redirect(operator: O, versionRef: string): void | Promise<void>;
  /** Always called after `redirect`, also when that or the write has thrown. */
  abstract restore(operator: O): void | Promise<void>;
}

/** For an operator that writes the live table whatever it is told. A backend that stages elsewhere refuses it. */
export class PassThroughStrategy extends TollkeeperStrategy {
  redirect(): void {}
  restore(): void {}
}

/**
 * For an operator that follows the gate to the stage with no change of its own: SQL by the names that mean the table,
 * a command by `{table}`, and a function by its `target`.
 */
export class StagingStrategy extends TollkeeperStrategy {
  redirect(): void {}
  restore(): void {}
}

export type OperatorClass<O extends Operator> = abstract new (...options: never[]) => O;
export type StrategyClass<O extends Operator = Operator> = new () => TollkeeperStrategy<O>;

/** Which strategy redirects which class of operator. */
export class StrategyRegistry {
  readonly #byPrototype = new Map<unknown, StrategyClass>();

  /** Replaces the class's earlier strategy. */
  register<O extends Operator>(operatorClass: OperatorClass<O>, strategy: StrategyClass<NoInfer<O>>): void {
    this.#byPrototype.set(operatorClass.prototype, strategy);
  }

  /** The strategy of this class, or of the nearest one that it extends. */
  get(operatorClass: OperatorClass<Operator>): StrategyClass | undefined {
    for (let type: unknown = operatorClass.prototype; type; type = Object.getPrototypeOf(type)) {
      if (this.#byPrototype.has(type)) return this.#byPrototype.get(type);
    }
    return undefined;
  }
}

/** The registry that is used unless `strategies` gives another. It starts empty. */
export const strategyRegistry: StrategyRegistry = new StrategyRegistry();

/** Gives SQL the `PassThroughStrategy`, and commands and functions the `StagingStrategy`, unless they have one. */
export function registerDefaults(registry: StrategyRegistry = strategyRegistry): void {
  if (!registry.get(SqlOperator)) registry.register(SqlOperator, PassThroughStrategy);
  if (!registry.get(CommandOperator)) registry.register(CommandOperator, StagingStrategy);
  if (!registry.get(FunctionOperator)) registry.register(FunctionOperator, StagingStrategy);
}
