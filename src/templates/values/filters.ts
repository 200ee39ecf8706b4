import { Fault } from "../error";
import { STEPS_PER_DATE, type Budget } from "../limits";
import { DATE_FORMATS, dateTimeOf } from "./dates";
import { percentFormat } from "./format";
import { dictMethod, memberOf, replaced } from "./members";
import { argumentList, compute } from "./minijinja";
import { joined, print } from "./print";
import { asNumber, asText, float, integer, itemsOf, numberOf, Unknown, withParameters } from "./value";
import type { Arguments, Callable, Value } from "./value";

/** Filters that minijinja lacks, that it runs unlike Jinja, or that could build a value of any size. */
const FILTERS: Readonly<Record<string, (subject: Value) => Callable>> = {
  string: (subject) => (_, budget) => print(subject, budget),
  safe: (subject) => () => subject,
  list: (subject) => (_, budget) => counted(subject, budget),
  first: (subject) => (_, budget) => counted(subject, budget).at(0) ?? new Unknown(["the first item"], "absent"),
  last: (subject) => (_, budget) => counted(subject, budget).at(-1) ?? new Unknown(["the last item"], "absent"),
  int: (subject) => withParameters(["default"], ([fallback]) => toInteger(subject, fallback)),
  float: (subject) => withParameters(["default"], ([fallback]) => float(toNumber(subject, fallback))),
  format: (subject) => (given, budget) => percentFormat(asText(subject), given.positional, budget),
  map: (subject) => (given, budget) => counted(subject, budget).map((item) => mapped(item, given, budget)),
  items(subject) {
    if (subject instanceof Map) return dictMethod(subject, "items")!;
    throw new Fault("items takes a dictionary.");
  },
  join: (subject) =>
    withParameters(["d", "attribute"], ([separator = "", attribute], budget) =>
      joined(itemsOf(subject), asText(separator), budget, (item) =>
        print(attribute === undefined ? item : attributeOf(item, attribute, budget), budget),
      ),
    ),
  replace: (subject) =>
    withParameters(["old", "new", "count"], ([old = null, fresh = null, count], budget) =>
      replaced(print(subject, budget), print(old, budget), print(fresh, budget), asNumber(count ?? -1), budget),
    ),
  indent: (subject) =>
    withParameters(["width", "first", "blank"], ([width = 4, first = false, blank = false], budget) => {
      const text = print(subject, budget);
      budget.allocate(text.split("\n").length * (asNumber(width) + 1) + text.length);
      return compute(budget, (pass) => `${pass(text)}|indent(${[width, first, blank].map(pass).join(", ")})`);
    }),
};

/** Left to minijinja, by what they take. All give a value of about the size that they were given. */
const TEXT_FILTERS = ["capitalize", "e", "escape", "lower", "title", "trim", "upper"];
const LIST_FILTERS = "batch groupby max min reject rejectattr select selectattr slice sort sum unique".split(" ");
const OTHER_FILTERS = ["abs", "bool", "count", "dictsort", "length", "reverse", "round", "tojson"];

export function applyFilter(name: string, subject: Value, given: Arguments, budget: Budget): Value {
  if (Object.hasOwn(FILTERS, name)) return FILTERS[name]!(subject)(given, budget);
  if (Object.hasOwn(DATE_FORMATS, name)) {
    budget.spend(STEPS_PER_DATE);
    return DATE_FORMATS[name]!(dateTimeOf(subject));
  }
  const operand = operandFor(name, subject, budget);
  if (["batch", "slice", "tojson"].includes(name)) reserveFilling(operand, given, budget);
  return compute(budget, (pass) => `${pass(operand)}|${name}${argumentList(given, pass)}`);
}

/** Converted here, since minijinja prints lists in its own way and sorts a dictionary's keys. */
function operandFor(filter: string, subject: Value, budget: Budget): Value {
  if (TEXT_FILTERS.includes(filter)) return print(subject, budget);
  if (LIST_FILTERS.includes(filter)) return counted(subject, budget);
  if (OTHER_FILTERS.includes(filter)) return subject;
  throw new Fault(`There is no filter "${filter}".`);
}

export function applyTest(name: string, subject: Value, given: Arguments, budget: Budget): Value {
  if (name === "callable") return typeof subject === "function";
  if (name === "sequence" || name === "iterable") {
    return typeof subject === "string" || Array.isArray(subject) || subject instanceof Map;
  }
  return compute(budget, (pass) => `${pass(subject)} is ${name}${argumentList(given, pass)}`);
}

/** These filters take a number of items to fill, or of spaces to indent by. */
function reserveFilling(subject: Value, { positional, named }: Arguments, budget: Budget): void {
  const given = [...positional, ...named.values()];
  const amount = Math.max(1, ...given.map((value) => numberOf(value) ?? 0));
  budget.allocate(amount * print(given, budget).length);
  budget.spend(amount * (1 + print(subject, budget).length / 64));
}

function counted(subject: Value, budget: Budget): Value[] {
  const items = itemsOf(subject);
  budget.spend(items.length);
  return [...items];
}

function mapped(item: Value, { positional: [filter, ...positional], named }: Arguments, budget: Budget): Value {
  if (filter !== undefined) return applyFilter(asText(filter), item, { positional, named }, budget);
  return attributeOf(item, named.get("attribute") ?? null, budget, named.get("default"));
}

function attributeOf(item: Value, attribute: Value, budget: Budget, fallback?: Value): Value {
  const found = [memberOf(item, attribute, budget), fallback].find((value) => value !== undefined);
  if (found === undefined) throw new Fault(`An item has no "${print(attribute, budget)}".`, "undefined");
  return found;
}

function toInteger(subject: Value, fallback: Value | undefined): Value {
  if (typeof subject === "bigint") return subject;
  if (typeof subject === "string" && /^-?\d{1,40}$/.test(subject)) return integer(BigInt(subject));
  return Math.trunc(toNumber(subject, fallback));
}

/** Jinja gives 0 for text that is no number. In a WHERE clause that is a wrong answer, so it takes an explicit default. */
function toNumber(subject: Value, fallback: Value | undefined): number {
  if (typeof subject === "boolean") return Number(subject);
  const number = typeof subject === "string" && subject.trim() !== "" ? Number(subject) : numberOf(subject);
  if (number !== undefined && Number.isFinite(number)) return number;
  if (fallback === undefined) throw new Fault("The value cannot be read as a number.");
  return asNumber(fallback);
}
