import { patience } from "../gate/time";
import type { TableResult } from "../model/event";
import { describeKey, type Signal } from "../model/signal";
import type { Backend } from "./backends";
import type { Check } from "./checks";
import type { Operator } from "./operators";
import type { ContextOptions, GateOptions, RunOptions, TaskOptions } from "./options";
import { namedOnly } from "./plan/config";
import type { SignalStore } from "./signal-store";
import { TollkeeperTaskGroup } from "./task-group";

export interface TollkeeperOperatorOptions extends GateOptions {
  readonly operator: Operator;
  readonly table: string;
  readonly backend: Backend;
  readonly checks?: readonly Check[];
  /** The id of the write in results. The default is the operator's. */
  readonly taskId?: string;
}

/** Write, audit, publish and signal around one operator, with no sensors. */
export class TollkeeperOperator {
  readonly #group: TollkeeperTaskGroup;

  constructor(options: TollkeeperOperatorOptions) {
    this.#group = new TollkeeperTaskGroup({ ...options, sources: [] });
  }

  /** Rejects with a `TypeError` when the operator has no strategy, and with a `GateError` when the gate says no. */
  async execute(options?: RunOptions): Promise<TableResult> {
    return (await this.#group.run(options)).at(-1)!;
  }
}

export interface TollkeeperSensorOptions extends Pick<GateOptions, "sensorTimeout" | "pokeInterval"> {
  readonly table: string;
  readonly signalStore: SignalStore;
  readonly executionCtx?: ContextOptions;
}

/** Waits for a table's signal. */
export class TollkeeperSensor {
  readonly #options: TollkeeperSensorOptions;

  constructor(options: TollkeeperSensorOptions) {
    this.#options = options;
  }

  /** Looks once. */
  poke(): Promise<Signal | undefined> {
    const { signalStore, table, executionCtx } = this.#options;
    return signalStore.check(table, executionCtx);
  }

  /** Rejects when the time is up. */
  async execute({ signal = new AbortController().signal }: Pick<RunOptions, "signal"> = {}): Promise<Signal> {
    const { table, executionCtx: context = {}, sensorTimeout = 300, pokeInterval = 10 } = this.#options;
    const pause = patience(sensorTimeout, pokeInterval, signal);
    do {
      const found = await this.poke();
      if (found) return found;
    } while (await pause());
    throw new Error(`No signal for ${describeKey({ table, context })} after ${sensorTimeout} s.`);
  }
}

export interface TollkeeperDqOperatorOptions extends GateOptions {
  readonly table: string;
  readonly check: Check;
}

/** Runs one check on a table that something else has loaded, and records the result. A failure revokes its signal. */
export class TollkeeperDqOperator {
  readonly #group: TollkeeperTaskGroup;

  constructor({ check, ...options }: TollkeeperDqOperatorOptions) {
    this.#group = new TollkeeperTaskGroup({ ...options, sources: [], checks: [check] });
  }

  execute(options: TaskOptions): Promise<TableResult> {
    return this.#group.runTask(this.#group.tasks[0]!.id, options);
  }
}

export interface TollkeeperSignalEmitterOptions extends GateOptions {
  readonly table: string;
  /** The names of the checks that must have passed under the same `runId`. */
  readonly expectedChecks: readonly string[];
}

/** Signals a table once its `TollkeeperDqOperator`s have all passed. */
export class TollkeeperSignalEmitter {
  readonly #group: TollkeeperTaskGroup;

  constructor({ expectedChecks, ...options }: TollkeeperSignalEmitterOptions) {
    this.#group = new TollkeeperTaskGroup({ ...options, sources: [], checks: expectedChecks.map(namedOnly) });
  }

  execute(options: TaskOptions): Promise<TableResult> {
    return this.#group.runTask(this.#group.tasks.at(-1)!.id, options);
  }
}
