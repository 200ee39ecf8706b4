import { createScanner } from "jsonc-parser";
import { childOf, type JsonNode } from "../../config/json";
import type { Span } from "../../model/text";

/*
 * jsonc-parser's `modify` lays out anew the lines that it touches, and leaves a comment that ends the last item's line
 * beside the new item. These edits only insert.
 */

export interface Insertion {
  readonly span: Span;
  readonly text: string;
}

/** Adds items to the list under `key`, which is created if the object has none. Nothing, if `key` holds no list. */
export function appendToList(json: string, object: JsonNode, key: string, items: readonly unknown[]): Insertion[] {
  const list = childOf(object, key);
  if (!list) return append(json, object, [`${JSON.stringify(key)}: ${inline(items)}`]);
  return Array.isArray(list.value) ? append(json, list, items.map(inline)) : [];
}

function append(json: string, container: JsonNode, members: readonly string[]): Insertion[] {
  const last = container.children?.at(-1);
  const hasComma = last !== undefined && nextToken(json, last.end) === ",";
  const contentEnd = container.start + json.slice(container.start, container.end - 1).trimEnd().length;
  const lineBreak = /\r?\n/.exec(json.slice(contentEnd, container.end))?.[0];
  const indent = last ? indentAt(json, (last.key ?? last).start) : indentAt(json, container.start) + indentUnit(json);
  const space = lineBreak === undefined ? " " : lineBreak + indent;
  const added = (last || lineBreak ? space : "") + members.join(`,${space}`) + (hasComma ? "," : "");
  if (!last || hasComma) return [insertion(contentEnd, added)];
  return last.end === contentEnd
    ? [insertion(contentEnd, `,${added}`)]
    : [insertion(last.end, ","), insertion(contentEnd, added)];
}

function insertion(offset: number, text: string): Insertion {
  return { span: { start: offset, end: offset }, text };
}

function nextToken(json: string, offset: number): string | undefined {
  const scanner = createScanner(json, true);
  scanner.setPosition(offset);
  scanner.scan();
  return json[scanner.getTokenOffset()];
}

function indentAt(json: string, offset: number): string {
  return /^[ \t]*/.exec(json.slice(json.lastIndexOf("\n", offset) + 1, offset))![0];
}

function indentUnit(json: string): string {
  return /^[ \t]+(?=")/m.exec(json)?.[0] ?? "  ";
}

/** On one line, spaced as people write it. A string's own line breaks are escaped, so they stay. */
function inline(value: unknown): string {
  return JSON.stringify(value, undefined, 1)
    .replace(/(?<=\[)\n *|\n *(?=\])/g, "")
    .replace(/\n */g, " ");
}
