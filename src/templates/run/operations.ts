import { Fault } from "../error";
import type { ArgumentList, Expression, ExpressionOf } from "../syntax/tree";
import { applyFilter, applyTest } from "../values/filters";
import { operate } from "../values/operators";
import { bind, isTruthy, PythonObject, Unknown } from "../values/value";
import type { Arguments, Callable, Value } from "../values/value";
import { evaluate, printed } from "./evaluate";
import { textAt, undefinedError } from "./faults";
import { innerScope, type Scope } from "./run";

/** Filters that leave a hole in their text as it is, so that the SQL around it is not lost. */
const KEEP_HOLES = ["trim", "indent", "safe", "string", "replace"];

/** A macro of the template takes unknown arguments, and so does a list's `append`. Other functions do not. */
const TAKES_UNKNOWNS = Symbol("takes unknown arguments");

/** Applies an operation if all its operands are known. If one is not, the result is unknown too, or in a run an error. */
export function whenKnown<Result>(
  operands: readonly Expression[],
  scope: Scope,
  operation: (values: Value[]) => Result,
): Result | Unknown {
  const values = operands.map((operand) => evaluate(operand, scope));
  return unknownAmong(values, operands, scope) ?? operation(values);
}

function unknownAmong(values: readonly Value[], operands: readonly Expression[], scope: Scope): Unknown | undefined {
  const { guesswork } = scope.run;
  const variables = values.flatMap((value, index) => {
    if (value instanceof Unknown && !guesswork) throw undefinedError(value, operands[index]!.span, scope);
    if (value instanceof Unknown) return value.variables;
    return typeof value === "string" && guesswork ? guesswork.variablesIn(value) : [];
  });
  return variables.length > 0 ? new Unknown([...new Set(variables)], "derived") : undefined;
}

export function evaluateBinary({ operator, left, right }: ExpressionOf<"binary">, scope: Scope): Value {
  const { budget } = scope.run;
  const one = evaluate(left, scope);
  const isLogical = operator === "and" || operator === "or";
  if (isLogical && !unknownAmong([one], [left], scope)) {
    return isTruthy(one) === (operator === "or") ? one : evaluate(right, scope);
  }
  const other = evaluate(right, scope);
  const unknown = unknownAmong([one, other], [left, right], scope);
  if (!unknown) return operate(operator, one, other, budget);
  const isJoining = operator === "~" || (operator === "+" && [one, other].some((value) => typeof value === "string"));
  return isJoining ? operate("~", printed(one, left, scope), printed(other, right, scope), budget) : unknown;
}

export function evaluateFilter(
  { name, target, arguments: list }: ExpressionOf<"filter" | "test">,
  scope: Scope,
): Value {
  const subject = evaluate(target, scope);
  if (name === "default" || name === "d") {
    if (subject instanceof Unknown && subject.state === "derived") return subject;
    const [fallback = "", whenFalse = false] = bind(["default_value", "boolean"], argumentsOf(list, scope));
    return subject instanceof Unknown || (isTruthy(whenFalse) && !isTruthy(subject)) ? fallback : subject;
  }
  const keepsHoles = KEEP_HOLES.includes(name) && typeof subject === "string";
  const given = argumentsOf(list, scope);
  const unknown = (keepsHoles ? undefined : unknownAmong([subject], [target], scope)) ?? unknownIn(given, list, scope);
  if (unknown) return unknown;
  const isJoining = name === "join" && Array.isArray(subject);
  const withHoles = (item: Value): Value => (item instanceof Unknown ? printed(item, target, scope) : item);
  return applyFilter(name, isJoining ? subject.map(withHoles) : subject, given, scope.run.budget);
}

export function evaluateTest({ name, target, arguments: list }: ExpressionOf<"filter" | "test">, scope: Scope): Value {
  const subject = evaluate(target, scope);
  if (name === "defined" || name === "undefined") {
    if (!(subject instanceof Unknown)) return name === "defined";
    const isSure = subject.state === "absent" || (subject.state === "unset" && !scope.run.guesswork);
    if (isSure) return name === "undefined";
  }
  const given = argumentsOf(list, scope);
  const unknown = unknownAmong([subject], [target], scope) ?? unknownIn(given, list, scope);
  return unknown ?? applyTest(name, subject, given, scope.run.budget);
}

export function evaluateCall({ target, arguments: list, span }: ExpressionOf<"call">, scope: Scope): Value {
  const callee = evaluate(target, scope);
  if (callee instanceof Unknown && !scope.run.guesswork) throw undefinedError(callee, target.span, scope);
  if (callee instanceof Unknown)
    return new Unknown(target.kind === "name" ? [textAt(span, scope)] : callee.variables, "derived");
  const given = argumentsOf(list, scope);
  const isAppending = target.kind === "member" && textAt(target.key.span, scope) === "append";
  const takesUnknowns =
    typeof callee === "function" && (TAKES_UNKNOWNS in callee || (isAppending && scope.run.guesswork));
  const unknown = takesUnknowns ? undefined : unknownIn(given, list, scope);
  if (unknown) return unknown;
  const result =
    typeof callee === "function"
      ? callee(given, scope.run.budget)
      : callee instanceof PythonObject
        ? callee.call?.(given)
        : undefined;
  if (result === undefined) throw new Fault(`${textAt(target.span, scope)} is not a function.`);
  if (typeof result === "string") scope.run.budget.allocate(result.length);
  return result;
}

function argumentsOf({ positional, named }: ArgumentList, scope: Scope): Arguments {
  return {
    positional: positional.map((argument) => evaluate(argument, scope)),
    named: new Map(named.map(([name, argument]) => [name, evaluate(argument, scope)])),
  };
}

function unknownIn(given: Arguments, list: ArgumentList, scope: Scope): Unknown | undefined {
  const operands = [...list.positional, ...list.named.map(([, argument]) => argument)];
  return unknownAmong([...given.positional, ...given.named.values()], operands, scope);
}

export function macroOf({ parameters, body }: ExpressionOf<"macro">, definedIn: Scope): Callable {
  const names = [...parameters.map(({ name }) => name), "caller"];
  const macro: Callable = (given) => {
    const scope = innerScope(definedIn);
    const values = bind(names, given);
    if (given.positional.length > parameters.length) throw new Fault("The macro is given too many arguments.");
    for (const [index, name] of names.entries()) {
      const fallback = parameters[index]?.fallback;
      const omitted = (): Value => (fallback ? evaluate(fallback, scope) : new Unknown([name], "absent"));
      scope.locals.set(name, values[index] === undefined ? omitted() : values[index]);
    }
    return scope.run.capture(body, scope);
  };
  return Object.assign(macro, { [TAKES_UNKNOWNS]: true });
}
