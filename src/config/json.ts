import { createScanner, type JSONScanner } from "jsonc-parser";
import { ExactNumber, orderedValues } from "../model/config-values";
import type { Span } from "../model/text";
import type { Steps } from "./steps";

const MAX_JSON_DEPTH = 100;

export type JsonPath = readonly PropertyKey[];

/** A value with its span. The children of an object also have their keys. */
export interface JsonNode extends Span {
  readonly value: unknown;
  /** A number as written, where `value` has lost something of it. */
  readonly exact?: ExactNumber;
  readonly key?: JsonKey;
  readonly children?: readonly JsonNode[];
}

export interface JsonKey extends Span {
  readonly name: string;
}

export interface JsonDocument {
  /** After a syntax error, what came before it. */
  readonly root?: JsonNode;
  readonly syntaxError?: { readonly span: Span; readonly message: string };
}

interface OpenNode extends JsonNode {
  end: number;
  readonly value: unknown[] | Record<string, unknown>;
  children: JsonNode[];
}

class JsonSyntaxError extends Error {}

const NUMBER = /^-?\d/;
const LITERALS = new Map<string, unknown>(Object.entries({ true: true, false: false, null: null }));

/** JSON with comments and trailing commas. jsonc-parser's own tree builder cannot pause, so only its scanner is used. */
export function* parseJson(text: string): Steps<JsonDocument> {
  const scanner = createScanner(text, true);
  const document: OpenNode = { start: 0, end: text.length, value: [], children: [] };
  try {
    yield* readValues(text, scanner, document);
    return { root: document.children[0] };
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    return { root: document.children[0], syntaxError: { span: tokenSpan(scanner), message: error.message } };
  }
}

function* readValues(text: string, scanner: JSONScanner, document: OpenNode): Steps {
  const open = [document];
  const next = (): string | undefined => (scanner.scan(), text[scanner.getTokenOffset()]);
  let token = next();
  for (let parent = document; ; parent = open.at(-1)!) {
    if (parent !== document && token === closerOf(parent)) {
      close(open.pop()!, scanner.getPosition());
      if (open.length <= 3) yield;
    } else {
      let key: JsonKey | undefined;
      if (!Array.isArray(parent.value)) {
        if (token !== '"') throw unexpected(token, 'a key in double quotes, or "}"');
        key = { name: stringValue(scanner), start: scanner.getTokenOffset(), end: scanner.getPosition() };
        if ((token = next()) !== ":") throw unexpected(token, '":" after the key');
        token = next();
      }
      const node = startValue(token, scanner, key);
      adopt(parent, node);
      if (node.children) {
        if (open.push(node as OpenNode) > MAX_JSON_DEPTH) {
          throw new JsonSyntaxError(`values are nested more than ${MAX_JSON_DEPTH} deep`);
        }
        token = next();
        continue;
      }
    }
    token = next();
    if (open.length === 1) break;
    if (token === ",") token = next();
    else if (token !== closerOf(open.at(-1)!)) throw unexpected(token, `"," or "${closerOf(open.at(-1)!)}"`);
  }
  if (token !== undefined) throw unexpected(token, "the end of the file");
}

function startValue(token: string | undefined, scanner: JSONScanner, key: JsonKey | undefined): JsonNode {
  const { start, end } = tokenSpan(scanner);
  if (token === "{" || token === "[") return { start, end, key, value: token === "{" ? {} : [], children: [] };
  const node = { start, end, key, value: scalarValue(token, scanner), children: undefined };
  const exact = typeof node.value === "number" && ExactNumber.from(scanner.getTokenValue());
  return exact ? { ...node, exact } : node;
}

function scalarValue(token: string | undefined, scanner: JSONScanner): unknown {
  if (token === '"') return stringValue(scanner);
  const word = scanner.getTokenValue();
  if (NUMBER.test(word) && !scanner.getTokenError()) return Number(word);
  if (LITERALS.has(word)) return LITERALS.get(word);
  throw unexpected(token, "a value, such as text in double quotes");
}

function stringValue(scanner: JSONScanner): string {
  if (!scanner.getTokenError()) return scanner.getTokenValue();
  throw new JsonSyntaxError(
    "text must end with a double quote on its line, with \\\\ for a backslash, \\n for a line break and \\t for a tab",
  );
}

function adopt(parent: OpenNode, node: JsonNode): void {
  parent.children.push(node);
  if (Array.isArray(parent.value)) parent.value.push(node.value);
  else if (node.key!.name === "__proto__") throw new JsonSyntaxError('"__proto__" cannot be a key');
  else parent.value[node.key!.name] = node.value;
}

function close(node: OpenNode, end: number): void {
  node.end = end;
  // An array that grew by pushing has spare room, which adds up over a large config.
  node.children = node.children.slice();
}

function closerOf(node: JsonNode): string {
  return Array.isArray(node.value) ? "]" : "}";
}

function tokenSpan(scanner: JSONScanner): Span {
  return { start: scanner.getTokenOffset(), end: scanner.getPosition() };
}

function unexpected(token: string | undefined, wanted: string): JsonSyntaxError {
  return new JsonSyntaxError(`expected ${wanted}${token === undefined ? ", but the file ends" : ""}`);
}

/** Of a key that is written twice, the last, whose value counts. */
export function childOf(node: JsonNode | undefined, step: PropertyKey): JsonNode | undefined {
  if (typeof step === "number") return Array.isArray(node?.value) ? node.children![step] : undefined;
  return node?.children?.findLast((child) => child.key?.name === step);
}

/** The node at the path, or its nearest parent that exists. */
export function nearestNode(node: JsonNode, path: JsonPath): JsonNode {
  for (const step of path) {
    const child = childOf(node, step);
    if (!child) break;
    node = child;
  }
  return node;
}

/** Every key that its object has already had. */
export function repeatedKeys(node: JsonNode, found: JsonKey[] = []): JsonKey[] {
  const children = node.children ?? [];
  if (children[0]?.key && children.length !== Object.keys(node.value as object).length) {
    const seen = new Set<string>();
    for (const { key } of children) if (seen.size === seen.add(key!.name).size) found.push(key!);
  }
  for (const child of children) if (child.children) repeatedKeys(child, found);
  return found;
}

/** A copy without these nodes, wherever they are inside it. */
export function without(node: JsonNode, unwanted: ReadonlySet<JsonNode>): JsonNode {
  if (!node.children) return node;
  const children = node.children.filter((child) => !unwanted.has(child)).map((child) => without(child, unwanted));
  return withChildren(node, children);
}

export function withChildren(node: JsonNode, children: readonly JsonNode[]): JsonNode {
  const value = Array.isArray(node.value)
    ? children.map((child) => child.value)
    : Object.fromEntries(children.map((child) => [child.key!.name, child.value]));
  return { ...node, children, value };
}

/**
 * The value with exact numbers, and keys in the order written, except within the `plain` nodes.
 * It is `node.value` itself when that has lost nothing.
 */
export function exactValueOf(node: JsonNode, plain: ReadonlySet<JsonNode>): unknown {
  const { value, exact, children } = node;
  if (plain.has(node)) return value;
  if (!children) return exact ?? value;
  const values = children.map((child) => exactValueOf(child, plain));
  if (children.every((child, index) => child.value === values[index] && !NUMBER.test(child.key?.name ?? "")))
    return value;
  return Array.isArray(value) ? values : orderedValues(children.map(({ key }, index) => [key!.name, values[index]]));
}

/** Where a span of a string's value is in the document, whose escapes are longer than what they stand for. */
export function spanInString(document: string, string: Span, { start, end }: Span): Span {
  const advance = (offset: number, characters: number): number => {
    for (; characters > 0 && offset < string.end - 1; characters--) {
      offset += document[offset] !== "\\" ? 1 : document[offset + 1] === "u" ? 6 : 2;
    }
    return offset;
  };
  const first = advance(string.start + 1, start);
  return { start: first, end: advance(first, end - start) };
}
