import type { Span } from "../../model/text";
import type { Codebase } from "../codebase";
import type { Cursor } from "../scripts";
import { subjectAt } from "../subject";
import { columnHover } from "./column";
import type { HoverHost } from "./host";
import { localHover } from "./local";
import type { Markdown } from "./markdown";
import { tableHover } from "./table";

export interface Hover {
  readonly span: Span;
  readonly content: Markdown;
}

export async function hoverAt(codebase: Codebase, cursor: Cursor, host: HoverHost): Promise<Hover | undefined> {
  const subject = subjectAt(codebase, cursor);
  const setting = { ...codebase, host };
  switch (subject?.kind) {
    case "table":
      return { span: subject.span, content: await tableHover(setting, subject.table) };
    case "local":
      return { span: subject.span, content: localHover(setting, subject) };
    case "column": {
      const column = subject.defines ?? subject.reads[0];
      return column && { span: subject.span, content: columnHover(setting, column) };
    }
    default:
      return undefined;
  }
}
