import { Fault } from "../error";
import type { Budget } from "../limits";
import { joined, print } from "./print";
import { asNumber, numberOf, type Arguments, type Value } from "./value";

const SPECIFICATION = /^(?:(.)?([<>]))?(0)?(\d*)(?:\.(\d\d?))?([sdf]?)$/;

/** Python's `"%02d" % hour`. */
export function percentFormat(pattern: string, values: readonly Value[], budget: Budget): string {
  let next = 0;
  return substitute(pattern, /(%%|%-?[\d.]*.?)/, budget, (field) => {
    if (field === "%%") return "%";
    const specification = field.slice(1).replace(/i$/, "d");
    const align = specification.startsWith("0") ? "" : ">";
    return formatted(
      values[next++],
      specification.replace(/^-?/, (left) => (left ? "<" : align)),
      budget,
    );
  });
}

/** Python's `"{:02d}".format(hour)`. */
export function braceFormat(pattern: string, { positional, named }: Arguments, budget: Budget): string {
  let next = 0;
  return substitute(pattern, /(\{\{|\}\}|\{[^{}]*\})/, budget, (field) => {
    if (field === "{{" || field === "}}") return field[0]!;
    const [name = "", specification = ""] = field.slice(1, -1).split(":");
    return formatted(named.get(name) ?? positional[name === "" ? next++ : Number(name)], specification, budget);
  });
}

/** Fills with zeros after the sign. */
export function zeroFilled(text: string, width: number, budget: Budget): string {
  budget.allocate(width);
  const sign = /^[+-]?/.exec(text)![0];
  return sign + text.slice(sign.length).padStart(width - sign.length, "0");
}

function substitute(pattern: string, field: RegExp, budget: Budget, fill: (field: string) => string): string {
  budget.allocate(pattern.length);
  const pieces = [...pattern.split(field).entries()];
  return joined(pieces, "", budget, ([index, piece]) => (index % 2 === 1 ? fill(piece) : piece));
}

function formatted(value: Value | undefined, specification: string, budget: Budget): string {
  if (value === undefined) throw new Fault("The format has more fields than there are values.");
  const [matched, fill, align, zero, digits, precision, type] = SPECIFICATION.exec(specification) ?? [];
  if (matched === undefined) throw new Fault(`The format "${specification}" is not supported.`);
  let text = type === "d" && typeof value !== "bigint" ? String(Math.trunc(asNumber(value))) : print(value, budget);
  if (type === "f") text = asNumber(value).toFixed(Number(precision ?? 6));
  else if (precision) text = text.slice(0, Number(precision));
  const width = Number(digits);
  if (zero && !align && numberOf(value) !== undefined) return zeroFilled(text, width, budget);
  budget.allocate(width);
  const isRightAligned = align ? align === ">" : numberOf(value) !== undefined;
  return isRightAligned ? text.padStart(width, fill ?? zero) : text.padEnd(width, fill ?? zero);
}
