import type { Written } from "../../config/config";
import { finding, placeIn, type Finding } from "../../config/finding";
import { nearestNode, spanInString } from "../../config/json";
import { didYouMean } from "../../config/suggest";
import type { Place } from "../../model/text";
import type { Scope } from "../scope";
import type { SourceText } from "../table";

/** What building one table has found so far. */
export interface Notes {
  readonly findings: Finding[];
  /** The files that it looked for, found or not. */
  readonly inputs: Set<string>;
  /** Whether some template may come out otherwise in a run. */
  templated: boolean;
}

export function fileText(file: string, text: string): SourceText {
  return { file, inline: false, text, place: (span) => placeIn(file, span) };
}

export function inlineText(written: Written<unknown>, key: string): SourceText {
  const { path, text: document } = written.file;
  const node = nearestNode(written.node, [key]);
  return {
    file: path,
    inline: true,
    text: node.value as string,
    place: (span) => ({ file: path, span: spanInString(document, node, span) }),
  };
}

/** Reads a file that a config names at `place`, or notes why it cannot. */
export function namedFile(path: string, place: Place, scope: Scope, notes: Notes): SourceText | undefined {
  notes.inputs.add(path);
  const content = scope.texts.read(path);
  if (content.kind === "text") return fileText(path, content.text);
  notes.findings.push(
    content.kind === "missing"
      ? finding("missing-file", place, `There is no file ${path}.${didYouMean(path, scope.found)}`)
      : unreadable(path, place, content.cause),
  );
  return undefined;
}

export function unreadable(path: string, place: Place, cause: string): Finding {
  return finding("unreadable-file", place, `The file ${path} cannot be read: ${cause}.`);
}
