import type { Span } from "../model/text";
import { withoutComments } from "../sql/comments";
import type { Dialect } from "../sql/dialect";
import { parseTableName, type TableName } from "../sql/names";

export interface NameInText {
  readonly name: TableName;
  readonly span: Span;
}

const WORD = String.raw`[\p{L}\p{N}_][\p{L}\p{M}\p{N}_$]*`;
const PART = String.raw`(?:"[^"\n]{1,255}"|\x60[^\x60\n]{1,255}\x60|\[[^\]\n]{1,255}\]|${WORD})`;
const DOTTED = new RegExp(String.raw`${PART}(?:\s?\.\s?${PART}){0,3}`, "gu");
/** Escapes and dollar quotes, which may touch a name. */
const NO_PART_OF_A_NAME = /\\[nrt]?|(?<![\p{L}\p{N}_])\$\w*\$|\$\$/gu;

/**
 * All that could be a table's name in SQL that we cannot follow: each name outside the comments, in strings too, at its
 * first place. `orders.id` also gives `orders`.
 */
export function namesInText(sql: string, dialect: Dialect): NameInText[] {
  const found = new Map<string, NameInText>();
  function search(text: string, base: number): void {
    for (const { 0: written, index } of text.matchAll(DOTTED)) {
      if (found.has(written) || /^[\d.]+$/.test(written)) continue;
      const span = { start: base + index, end: base + index + written.length };
      const { parts } = parseTableName(written, dialect);
      found.set(written, { name: { parts }, span });
      for (let length = 1; length < parts.length; length++)
        found.set(`${length} ${written}`, { name: { parts: parts.slice(0, length) }, span });
      // Quotes may be a string's, with SQL inside.
      if (parts.some(({ quoted, text }) => quoted && /\W/.test(text)))
        search(written.replace(/["`[\]]/g, " "), span.start);
    }
  }
  search(
    withoutComments(sql, dialect).replace(NO_PART_OF_A_NAME, (mark) => " ".repeat(mark.length)),
    0,
  );
  return [...found.values()];
}
