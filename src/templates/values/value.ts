import { Fault } from "../error";
import type { Budget } from "../limits";

/** What an expression can be. These behave as Python's values do, since the templates were written for Airflow. */
export type Value = Scalar | WholeFloat | Value[] | Dict | Callable | PythonObject | Unknown;

type Scalar = string | number | bigint | boolean | null;

export type Dict = Map<string, Value>;

export interface Arguments {
  readonly positional: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
}

export type Callable = (given: Arguments, budget: Budget) => Value;

/** A list that prints in parentheses. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** 2.0, which JavaScript cannot tell from 2, while SQL divides differently by it. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

/** An object with members of its own, such as a date. */
export abstract class PythonObject {
  abstract member(name: string): Value | undefined;
  abstract toString(): string;
  call?(given: Arguments): Value;
  /** Undefined when the operator does not apply to these two, one of which is this object. */
  operate?(operator: string, left: Value, right: Value): Value | undefined;
}

/** Stands for what is not defined, and for all that is computed from it. */
export class Unknown {
  constructor(
    /** The names that are missing. */
    readonly variables: readonly string[],
    /**
     * `unset`: a variable that a run might still be given. `absent`: something that surely does not exist.
     * `derived`: computed from either, so that `default` and `is defined` no longer apply.
     */
    readonly state: "unset" | "absent" | "derived",
  ) {}
}

export function float(value: number): number | WholeFloat {
  return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

export function integer(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function numberOf(value: Value | undefined): number | undefined {
  if (value instanceof WholeFloat) return value.value;
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
}

export function isTruthy(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  return Boolean(numberOf(value) ?? value);
}

export function itemsOf(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === "string") return [...value];
  if (value instanceof Map) return [...value.keys()];
  throw new Fault(`Expected a list, but got ${typeName(value)}.`);
}

export function typeName(value: Value): string {
  if (value === null) return "none";
  if (Array.isArray(value)) return "a list";
  if (numberOf(value) !== undefined) return "a number";
  if (value instanceof Map) return "a dictionary";
  if (typeof value === "string") return "text";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

/** Gives a function Python's way of passing arguments: by position, or by these names. */
export function withParameters(
  names: readonly string[],
  body: (values: (Value | undefined)[], budget: Budget) => Value,
): Callable {
  return (given, budget) => body(bind(names, given), budget);
}

export function bind(names: readonly string[], { positional, named }: Arguments): (Value | undefined)[] {
  const stray = [...named.keys()].find((name) => !names.includes(name));
  if (stray !== undefined) throw new Fault(`There is no argument "${stray}".`);
  if (positional.length > names.length) throw new Fault(`There are too many arguments: at most ${names.length}.`);
  return names.map((name, index) => (index < positional.length ? positional[index] : named.get(name)));
}

export function asText(value: Value | undefined): string {
  if (typeof value === "string") return value;
  throw new Fault(`Expected text, but got ${value === undefined ? "nothing" : typeName(value)}.`);
}

export function asNumber(value: Value | undefined): number {
  const number = numberOf(value);
  if (number !== undefined) return number;
  const hint = typeof value === "string" ? " Add |int to read it as a number." : "";
  throw new Fault(`Expected a number, but got ${value === undefined ? "nothing" : typeName(value)}.${hint}`);
}
