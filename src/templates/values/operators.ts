import { Fault } from "../error";
import { STEPS_PER_DATE, type Budget } from "../limits";
import { percentFormat } from "./format";
import { compute } from "./minijinja";
import { print } from "./print";
import { numberOf, PythonObject, Tuple, typeName, type Value } from "./value";

const ORDERINGS = ["<", "<=", ">", ">="];

export function operate(operator: string, left: Value, right: Value, budget: Budget): Value {
  if (operator === "~" || (operator === "+" && typeof left === "string" && typeof right === "string")) {
    const text = print(left, budget) + print(right, budget);
    budget.allocate(text.length);
    return text;
  }
  if (operator === "%" && typeof left === "string") {
    return percentFormat(left, right instanceof Tuple ? right : [right], budget);
  }
  const [one, other] = [left, right].filter((value) => value instanceof PythonObject);
  if (one && operator !== "in") {
    budget.spend(STEPS_PER_DATE);
    const result = one.operate?.(operator, left, right) ?? other?.operate?.(operator, left, right);
    return result ?? mismatch(operator, left, right);
  }
  // minijinja orders values of any two types, so that "9" < 5 would be quietly false.
  if (ORDERINGS.includes(operator) && typeName(left) !== typeName(right)) return mismatch(operator, left, right);
  if (operator === "*") {
    reserveRepeats(left, right, budget);
    reserveRepeats(right, left, budget);
  }
  const result = compute(budget, (pass) => asInPython(pass(left), operator, pass(right)));
  return left instanceof Tuple && Array.isArray(result) ? Tuple.from(result) : result;
}

/** Python rounds a quotient down, and gives a remainder the divisor's sign. */
function asInPython(left: string, operator: string, right: string): string {
  const [dividend, divisor] = [`(-${left} if ${right} < 0 else ${left})`, `(${right}|abs)`];
  if (operator === "//") return `${dividend} // ${divisor}`;
  return operator === "%" ? `${left} - ${right} * (${dividend} // ${divisor})` : `${left} ${operator} ${right}`;
}

function reserveRepeats(repeated: Value, times: Value, budget: Budget): void {
  if (typeof repeated !== "string" && !Array.isArray(repeated)) return;
  const count = Math.max(0, numberOf(times) ?? 0);
  budget.allocate(Math.max(1, print(repeated, budget).length) * count);
  if (Array.isArray(repeated)) budget.spend(repeated.length * count);
}

function mismatch(operator: string, left: Value, right: Value): boolean {
  if (operator === "==" || operator === "!=") return operator === "!=";
  const types = [typeName(left), typeName(right)];
  const hint = types.includes("text") && types.includes("a number") ? " Add |int to read text as a number." : "";
  throw new Fault(`"${operator}" does not apply to ${types.join(" and ")}.${hint}`);
}
