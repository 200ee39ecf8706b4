import { hintFor } from "../airflow";
import { Fault } from "../error";
import { STEPS_PER_ERROR } from "../limits";
import type { Expression, ExpressionOf } from "../syntax/tree";
import { dictMethod, memberOf } from "../values/members";
import { compute } from "../values/minijinja";
import { print } from "../values/print";
import { asNumber, isTruthy, Tuple, Unknown, withParameters, type Value } from "../values/value";
import { evaluateCall, macroOf } from "./calls";
import { isSurvivable, placed, textAt, undefinedError } from "./faults";
import { Setting } from "./names";
import { unknownAmong, whenKnown } from "./operands";
import { evaluateBinary, evaluateFilter, evaluateTest } from "./operations";
import { localNamed, type Scope } from "./run";

export function evaluate(expression: Expression, scope: Scope): Value {
  const { names, trace } = scope.run;
  return guarded(expression, scope, () =>
    trace.expression(expression, () => {
      const value = lookUp(expression, scope);
      return value instanceof Setting ? names.valueOf(value) : value;
    }),
  );
}

/** Evaluates a condition. In a sketch, one that is unknown goes the way that this rendering has chosen. */
export function holds(condition: Expression, scope: Scope): boolean {
  const { guesswork, assumptions, trace } = scope.run;
  const truth = trace.condition(() => whenKnown([condition], scope, ([value]) => isTruthy(value!)));
  if (!guesswork || (typeof truth === "boolean" && scope.run.assumptions === assumptions)) return truth === true;
  const isNegated = condition.kind === "not";
  return isNegated !== guesswork.decide(textAt((isNegated ? condition.operand : condition).span, scope));
}

/** The text of a value, which in a sketch may be a hole. */
export function printed(value: Value, expression: Expression, scope: Scope): string {
  const { guesswork, budget, sourceSpan } = scope.run;
  const text = value instanceof Unknown ? value : guarded(expression, scope, () => print(value, budget));
  if (typeof text === "string") return text;
  if (!guesswork) throw undefinedError(text, expression.span, scope);
  return guesswork.hole(text, sourceSpan);
}

function guarded<Result>({ span }: Expression, scope: Scope, work: () => Result): Result | Unknown {
  const { budget, guesswork } = scope.run;
  if (guesswork?.evaluates === false) return new Unknown([textAt(span, scope)], "derived");
  try {
    return budget.nested(work);
  } catch (fault) {
    const error = placed(fault, span, scope);
    if (!isSurvivable(error, scope)) throw error;
    budget.spend(STEPS_PER_ERROR);
    return new Unknown([textAt(span, scope)], "derived");
  }
}

/** Like `evaluate`, but leaves a setting unconverted, so that `params.a` costs nothing for `params.b`. */
function lookUp(expression: Expression, scope: Scope): Value | Setting {
  const { run } = scope;
  switch (expression.kind) {
    case "literal":
      return expression.value;
    case "name": {
      const local = localNamed(expression.name, scope);
      if (local !== undefined) run.trace.local(local);
      return definedOr(local === undefined ? run.names.variable(expression.name) : local, expression.name, "unset");
    }
    case "parameter":
      return definedOr(run.names.parameter(expression.name), expression.name, "unset");
    case "list":
    case "tuple": {
      const items = expression.items.map((item) => element(item, scope));
      return expression.kind === "tuple" ? Tuple.from(items) : items;
    }
    case "dict":
      return new Map(expression.entries.map(([key, item]) => [keyOf(key, scope), element(item, scope)]));
    case "member":
      return lookUpMember(expression, scope);
    case "slice":
      return evaluateSlice(expression, scope);
    case "call":
      return evaluateCall(expression, scope);
    case "filter":
      return evaluateFilter(expression, scope);
    case "test":
      return evaluateTest(expression, scope);
    case "not":
      return whenKnown([expression.operand], scope, ([operand]) => !isTruthy(operand!));
    case "binary":
      return evaluateBinary(expression, scope);
    case "conditional": {
      const chosen = holds(expression.condition, scope) ? expression.then : expression.otherwise;
      return chosen ? evaluate(chosen, scope) : "";
    }
    case "block":
      return run.capture(expression.body, scope);
    case "macro":
      return macroOf(expression, scope);
    case "broken":
      throw new Fault("The expression has a syntax error.", "syntax");
  }
}

function definedOr(
  found: Value | Setting | undefined,
  name: string,
  state: Unknown["state"] = "absent",
): Value | Setting {
  return found === undefined ? new Unknown([name], state) : found;
}

/** A sketch keeps an unknown item in its list. A run must not, or `[nope]|length` would hide the name. */
function element(expression: Expression, scope: Scope): Value {
  const value = evaluate(expression, scope);
  if (value instanceof Unknown && !scope.run.guesswork) throw undefinedError(value, expression.span, scope);
  return value;
}

function keyOf(key: Expression, scope: Scope): string {
  return printed(evaluate(key, scope), key, scope);
}

function lookUpMember({ target, key, span }: ExpressionOf<"member">, scope: Scope): Value | Setting {
  const { budget, names } = scope.run;
  const owner = budget.nested(() => lookUp(target, scope));
  const path = textAt(span, scope);
  if (owner instanceof Unknown) return missingMember(owner, path);
  return whenKnown([key], scope, ([name = null]) => {
    if (owner instanceof Setting && owner.isObject)
      return definedOr(settingMember(owner, print(name, budget), scope), path);
    const value = owner instanceof Setting ? names.valueOf(owner) : owner;
    return unknownAmong([value], [target], scope) ?? definedOr(memberOf(value, name, budget), path);
  });
}

/** `var.value.x` is named in full, while for `logical_date.year` it is `logical_date` that a run must be given. */
function missingMember(owner: Unknown, path: string): Unknown {
  const isNamedInFull = owner.state !== "derived" && !hintFor(owner.variables[0] ?? "");
  return isNamedInFull ? new Unknown([path], owner.state) : owner;
}

function settingMember(setting: Setting, name: string, { run: { names, budget } }: Scope): Value | Setting | undefined {
  const child = setting.child(name);
  if (child) return child;
  if (name !== "get") return dictMethod(new Map(), name) && memberOf(names.valueOf(setting), name, budget);
  return withParameters(["key", "default"], ([key = null, fallback = null]) => {
    const found = setting.child(print(key, budget));
    return found ? names.valueOf(found) : fallback;
  });
}

function evaluateSlice({ target, bounds }: ExpressionOf<"slice">, scope: Scope): Value {
  const given = bounds.map((bound): Expression => bound ?? { kind: "literal", value: null, span: target.span });
  return whenKnown([target, ...given], scope, ([subject, ...limits]) => {
    const range = limits.map((limit) => (limit === null ? "" : Math.trunc(asNumber(limit)))).join(":");
    return compute(scope.run.budget, (pass) => `${pass(subject!)}[${range}]`);
  });
}
