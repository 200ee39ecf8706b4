import type { Span } from "./text";

/** A part of a rendered text that is the value of `${env:variable}`, or was made from it. */
export interface EnvSpan extends Span {
  readonly variable: string;
}

export interface TracedText {
  readonly text: string;
  readonly fromEnv: readonly EnvSpan[];
  /** The task that it was rendered for, unless several share it, as they do a `partition`. */
  readonly taskId?: string;
}

/** How the texts about one table may be shown. */
export interface Masks {
  /** A task's SQL, or its command as a JSON list, with `${env:NAME}` in the place of each value. */
  sql(sql: string, taskId?: string): string;
  /** An error, a reason or a notice, with `***` for each secret that is not within a `readable` text. */
  message(text: string, taskId?: string, readable?: () => readonly string[]): string;
  /** A line that a command printed. */
  output(line: string, taskId?: string): string;
  /** The same for more texts. The list may still grow. */
  including(texts: readonly TracedText[]): Masks;
}
