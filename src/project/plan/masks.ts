import { analyseScript } from "../../lineage/tables";
import type { Masks, TracedText } from "../../model/secrets";
import type { Span } from "../../model/text";
import { createMask, type Mask, type Secrets } from "../../secrets/mask";
import { envSpansIn, isCommand, valuesIn, withReferences, withWholeWords } from "../../secrets/references";
import { folded, isCommon, isWithin, occurrences, spellingsOf, standsAlone } from "../../secrets/spellings";
import type { Project } from "../project";
import { remembered } from "../remembered";
import type { ProjectTable } from "../table";

/** For a table, or a file with no entry, whose templates gave these texts. */
export function masksFor(project: Project, table: ProjectTable | undefined, texts: readonly TracedText[]): Masks {
  // A backfill holds many plans, and most need none of their texts.
  return new TableMasks(project, table, texts.some(({ fromEnv }) => fromEnv.length > 0) ? [texts] : []);
}

class TableMasks implements Masks {
  /** The last that was made, since a command may print many lines. */
  #latest: { readonly key: string; readonly mask: Mask } | undefined;

  constructor(
    private readonly project: Project,
    private readonly table: ProjectTable | undefined,
    private readonly lists: readonly (readonly TracedText[])[],
  ) {}

  sql(sql: string, taskId?: string): string {
    const { credentials, isName } = this.project.secrets();
    const texts = this.#textsOf(taskId);
    const spans = envSpansIn(sql, texts);
    const shown = spans.length > 0 ? withReferences(sql, spans, this.#namesIn(sql)) : sql;
    // A value that is not there whole may have been taken apart, as one of several statements is.
    const isThere = (value: string): boolean => spellingsOf(value).some((one) => folded(sql).includes(one));
    const used = [...valuesIn(texts).keys()].filter((value) => !isCommon(value) && !isThere(value));
    return createMask({ used, others: credentials, isName, isSql: !isCommand(sql) })(shown);
  }

  message(text: string, taskId?: string, readable?: () => readonly string[]): string {
    const { credentials, fromEnv, mask } = this.project.secrets();
    if (this.lists.length === 0) return mask(text, readable);
    return this.#mask("message", taskId, { others: [...credentials, ...fromEnv] })(text, readable);
  }

  output(line: string, taskId?: string): string {
    const { credentials, fromEnv } = this.project.secrets();
    return this.#mask("output", taskId, { credentials, others: fromEnv })(line);
  }

  including(texts: readonly TracedText[]): Masks {
    return new TableMasks(this.project, this.table, [...this.lists, texts]);
  }

  #mask(use: string, taskId: string | undefined, secrets: Secrets): Mask {
    const key = `${use} ${this.lists.flat().length} ${taskId}`;
    if (this.#latest?.key !== key) {
      const texts = this.#textsOf(taskId).map(withWholeWords);
      // The project knows the names in its tables' SQL, but not those in a check or in a file with no entry.
      const isName = remembered(
        (value: string) => this.project.secrets().isName(value) || texts.some((text) => this.#isInName(value, text)),
      );
      this.#latest = { key, mask: createMask({ ...secrets, used: [...valuesIn(texts).keys()], isName }) };
    }
    return this.#latest.mask;
  }

  #textsOf(taskId: string | undefined): TracedText[] {
    return this.lists.flat().filter((text) => taskId === undefined || (text.taskId ?? taskId) === taskId);
  }

  #isInName(value: string, { text, fromEnv }: TracedText): boolean {
    const spans = fromEnv.filter(({ start, end }) => text.slice(start, end) === value);
    return spans.length > 0 && spans.some((span) => isWithin(span, this.#nameSpans(text)));
  }

  #nameSpans(sql: string): Span[] {
    const { mentions } = analyseScript(sql, (this.table ?? this.project).naming);
    const spans = mentions.filter(({ kind }) => kind !== "cte").map(({ span }) => span);
    // A path or a URL in a string may stand for a table, and hold a key.
    return spans.filter(({ start, end }) => !/^'|:\/\//.test(sql.slice(start, end)));
  }

  #namesIn(sql: string): Span[] {
    const { project, table } = this;
    const own = table ? [table.name, table.sqlName] : [];
    const spelt = (names: readonly string[]): Span[] =>
      [...new Set(names)].flatMap((name) => occurrences(sql, name)).filter((span) => standsAlone(sql, span));
    if (isCommand(sql))
      return spelt([...own, ...(table ? project.links(table.name).sensors.map((one) => one.table) : [])]);
    const spans = this.#nameSpans(sql);
    const names = [...own, ...spans.map(({ start, end }) => sql.slice(start, end))];
    // A full name is one wherever it stands, as before a column. A single word may be anything.
    return [...spans, ...spelt(names.filter((name) => /\W/.test(name)))];
  }
}
