import type { Printer } from "./printer";
import { renderJson, type Text } from "./text";

const ITEMS_AT_ONCE = 1000;
export const LIST_END = "\n  ]\n}";

/** Waits for each piece to be taken, so that a slow reader does not make all of them pile up in memory. */
export async function writeInPieces(stream: NodeJS.WriteStream, pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) await new Promise((resolve) => stream.write(piece, resolve));
}

export function* linePieces(printer: Printer, lines: Iterable<Text>): Generator<string> {
  let batch: Text[] = [];
  for (const line of lines) {
    if (batch.push(line) < ITEMS_AT_ONCE) continue;
    yield `${printer.render(batch)}\n`;
    batch = [];
  }
  if (batch.length > 0) yield `${printer.render(batch)}\n`;
}

/** The text of a document. One that is nothing but a long list, as `{ signals: […] }` is, comes in several pieces. */
export function* jsonPieces(document: unknown): Generator<string> {
  if (document === undefined) return;
  const [[key, list] = [], ...others] = Object.entries((document ?? {}) as Record<string, unknown>);
  if (Array.isArray(document) || others.length > 0 || !Array.isArray(list) || list.length <= ITEMS_AT_ONCE) {
    yield `${renderJson(document)}\n`;
    return;
  }
  for (let start = 0; start < list.length; start += ITEMS_AT_ONCE)
    yield listPiece(key!, list.slice(start, start + ITEMS_AT_ONCE), start === 0);
  yield `${LIST_END}\n`;
}

/** The next items of the document `{ [key]: […] }`, which `LIST_END` closes. */
export function listPiece(key: string, items: readonly unknown[], isFirst: boolean): string {
  const opening = `{\n  ${renderJson(key)}: [`;
  return (isFirst ? opening : ",") + renderJson({ [key]: items }).slice(opening.length, -LIST_END.length);
}
