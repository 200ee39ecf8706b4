export type PythonValue = undefined | string | number | readonly PythonValue[] | ReadonlyMap<string, PythonValue>;

const LINE_WIDTH = 120;
const INDENT = "    ";
/** What a reviewer could not see, or what would reorder the line around it. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** `NAME = literal`. All that a user wrote enters the generated file through here, so none of it can become code. */
export function assignment(name: string, value: PythonValue): string {
  return labelled(`${name} = `, value, "");
}

/** On one line if that fits, and otherwise one item a line, which keeps diffs small. */
function labelled(label: string, value: PythonValue, indent: string): string {
  if (typeof value !== "object") return indent + label + scalar(value);
  const isList = !("get" in value);
  const items = isList
    ? value.map((item) => ["", item] as const)
    : [...value].map(([key, item]) => [`${scalar(key)}: `, item] as const);
  const [open, close] = isList ? "[]" : "{}";
  const lines = items.map(([key, item]) => labelled(key, item, indent + INDENT));
  const oneLine = `${indent}${label}${open}${lines.map((line) => line.trimStart()).join(", ")}${close}`;
  const isFlat = items.every(([, item]) => typeof item !== "object");
  if (isFlat && oneLine.length < LINE_WIDTH) return oneLine;
  return [indent + label + open, ...lines.map((line) => `${line},`), indent + close].join("\n");
}

/** Each of JSON's escapes means the same in Python. */
function scalar(value: undefined | string | number): string {
  if (value === undefined) return "None";
  return JSON.stringify(value).replace(INVISIBLE, (character) => {
    return `\\U${character.codePointAt(0)!.toString(16).padStart(8, "0")}`;
  });
}
