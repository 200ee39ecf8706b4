/** Breaks up a placeholder that is only a value's text, until the real ones are filled in. No SQL or argument holds it. */
const GUARD = "\0";

/** Not `{{table}}` or `${table}`, which are variables of the template. */
const WRITTEN = /(?<![{$])\{(table|partition)\}/g;

/** Each is as long as its placeholder, so that places in a template stay right, and no value can foresee it. */
const STAND_INS = { table: standIn("table"), partition: standIn("partition") };

/**
 * Renders a template so that `{table}` and `{partition}` count only where its author wrote them, and not inside a value.
 * `render` must pass each text of the template through `mark`. Finish the result with `withoutGuards`.
 */
export function guardingValues(render: (mark: (template: string) => string) => string): string {
  const mark = (template: string): string => template.replace(WRITTEN, (_, name: "table") => STAND_INS[name]);
  return render(mark)
    .replace(/\{(?=table\}|partition\})/g, `{${GUARD}`)
    .replaceAll(STAND_INS.table, "{table}")
    .replaceAll(STAND_INS.partition, "{partition}");
}

export function withoutGuards(text: string): string {
  return text.replaceAll(`{${GUARD}`, "{");
}

function standIn(name: string): string {
  return `{${Array.from(name, () => Math.floor(Math.random() * 36).toString(36)).join("")}}`;
}
