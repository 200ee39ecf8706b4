import type * as Minijinja from "minijinja-js";
import { messageOf } from "../../model/refusal";
import { Fault } from "../error";
import { checkValueSize, type Budget } from "../limits";
import { print } from "./print";
import { float, integer, WholeFloat, type Arguments, type Value } from "./value";

/** A call takes about as long as this many steps of the evaluator. */
const STEPS_PER_CALL = 25;
const STEPS_PER_ITEM = 2;

/** Gives the name under which an expression can use a value. */
export type Pass = (value: Value) => string;

/**
 * Has minijinja carry out one operation on known values. It never sees a whole template, because it cannot say which
 * variable was undefined or where its output came from, and puts no bound on memory.
 */
export function compute(budget: Budget, write: (pass: Pass) => string): Value {
  const operands: Record<string, unknown> = {};
  const tally = { size: 0 };
  let count = 0;
  const expression = write((value) => {
    const name = `v${count++}`;
    operands[name] = exported(value, budget, tally);
    return value instanceof WholeFloat ? `(${name}|float)` : name;
  });
  budget.spend(STEPS_PER_CALL);
  budget.allocate(tally.size);
  const result = evaluate(expression, operands);
  const isFloat = Number.isInteger(result) && evaluate(`(${expression}) is float`, operands) === true;
  return isFloat ? float(Number(result)) : imported(result, budget);
}

export function argumentList({ positional, named }: Arguments, pass: Pass): string {
  return `(${[...positional.map(pass), ...[...named].map(([name, value]) => `${name}=${pass(value)}`)].join(", ")})`;
}

let environment: Minijinja.Environment | undefined;

function evaluate(expression: string, operands: object): unknown {
  if (!environment) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- compiling its WebAssembly takes 30 ms
    environment = new (require("minijinja-js") as typeof Minijinja).Environment();
    environment.enablePyCompat();
    environment.undefinedBehavior = "strict";
  }
  try {
    return environment.evalExpr(expression, operands);
  } catch (error) {
    const cause = messageOf(error).replace(/^[\w ]+: | \(in <expression>:\d+\)$/g, "");
    throw new Fault(`${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`);
  }
}

/** Only plain data crosses over: a function that threw inside the module would leave it broken. */
function exported(value: Value, budget: Budget, tally: { size: number }): unknown {
  if (value instanceof WholeFloat) return value.value;
  if (value === null || ["number", "bigint", "boolean"].includes(typeof value)) return value;
  const item = (inner: Value): unknown => {
    budget.spend(STEPS_PER_ITEM);
    return budget.nested(() => exported(inner, budget, tally));
  };
  if (Array.isArray(value)) return value.map(item);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, inner]) => [key, item(inner)]));
  const text = print(value, budget);
  checkValueSize((tally.size += text.length));
  return text;
}

function imported(value: unknown, budget: Budget): Value {
  budget.spend(STEPS_PER_ITEM);
  if (Array.isArray(value)) return value.map((item) => imported(item, budget));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [String(key), imported(item, budget)]));
  if (typeof value === "bigint") return integer(value);
  if (typeof value === "string") budget.allocate(value.length);
  if (typeof value === "number" && !Number.isFinite(value)) throw new Fault("The result is not a finite number.");
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? value : null;
}
