import { Fault } from "../error";
import { STEPS_PER_DATE, type Budget } from "../limits";
import { braceFormat, zeroFilled } from "./format";
import { argumentList, compute } from "./minijinja";
import { joined, print } from "./print";
import { asNumber, asText, itemsOf, PythonObject, Tuple, withParameters } from "./value";
import type { Callable, Dict, Value } from "./value";

/** The string methods that minijinja's Python compatibility has. */
const ENGINE_METHODS = new Set(
  (
    "upper lower title capitalize strip lstrip rstrip split splitlines find rfind startswith endswith " +
    "islower isupper isspace isdigit isnumeric isalnum isalpha isascii"
  ).split(" "),
);

/** `target.key` and `target[key]`. */
export function memberOf(target: Value, key: Value, budget: Budget): Value | undefined {
  if (typeof key === "number" && (Array.isArray(target) || typeof target === "string")) {
    if (typeof target === "string") budget.spend(target.length / 8);
    return itemsOf(target).at(key);
  }
  const name = print(key, budget);
  if (target instanceof PythonObject) {
    budget.spend(STEPS_PER_DATE);
    return target.member(name);
  }
  if (target instanceof Map) return target.has(name) ? target.get(name) : dictMethod(target, name);
  if (Array.isArray(target)) return listMethod(target, name);
  return typeof target === "string" ? stringMethod(target, name) : undefined;
}

/** Here and not in minijinja, which would sort the keys. */
export function dictMethod(dict: Dict, name: string): Callable | undefined {
  const listing = (items: () => Value[]): Callable =>
    withParameters([], (_, budget) => {
      budget.spend(dict.size);
      return items();
    });
  switch (name) {
    case "keys":
      return listing(() => [...dict.keys()]);
    case "values":
      return listing(() => [...dict.values()]);
    case "items":
      return listing(() => [...dict].map((entry) => Tuple.from(entry)));
    case "get":
      return withParameters(["key", "default"], ([key = null, fallback = null], budget) => {
        const found = dict.get(print(key, budget));
        return found === undefined ? fallback : found;
      });
    case "update":
      return withParameters(["other"], ([other], budget) => {
        if (!(other instanceof Map)) throw new Fault("update takes a dictionary.");
        budget.spend(other.size);
        for (const [key, value] of other) dict.set(key, value);
        return null;
      });
  }
}

function listMethod(list: Value[], name: string): Callable | undefined {
  if (name !== "append" && name !== "extend") return undefined;
  return withParameters(["value"], ([value = null], budget) => {
    const added = name === "append" ? [value] : [...itemsOf(value)];
    budget.spend(added.length);
    for (const item of added) list.push(item);
    return null;
  });
}

function stringMethod(text: string, name: string): Callable | undefined {
  switch (name) {
    case "format":
      return (given, budget) => braceFormat(text, given, budget);
    case "zfill":
      return withParameters(["width"], ([width], budget) => zeroFilled(text, asNumber(width), budget));
    case "ljust":
    case "rjust":
      return withParameters(["width", "fill"], ([width, fill = " "], budget) => {
        budget.allocate(asNumber(width));
        return text[name === "ljust" ? "padEnd" : "padStart"](asNumber(width), asText(fill));
      });
    case "join":
      return withParameters(["items"], ([items = null], budget) => joined(itemsOf(items), text, budget, asText));
    case "replace":
      return withParameters(["old", "new", "count"], ([old, fresh, count], budget) =>
        replaced(text, asText(old), asText(fresh), asNumber(count ?? -1), budget),
      );
  }
  if (!ENGINE_METHODS.has(name)) return undefined;
  return (given, budget) => {
    if (name.startsWith("split")) budget.spend(text.length / 8);
    return compute(budget, (pass) => `${pass(text)}.${name}${argumentList(given, pass)}`);
  };
}

export function replaced(text: string, old: string, fresh: string, count: number, budget: Budget): string {
  const pieces = text.split(old);
  budget.spend(pieces.length);
  budget.allocate(text.length + (pieces.length - 1) * fresh.length);
  if (count < 0 || count >= pieces.length - 1) return pieces.join(fresh);
  return [...pieces.slice(0, count), pieces.slice(count).join(old)].join(fresh);
}
