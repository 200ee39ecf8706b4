import type { Problem, Severity } from "../../model/problem";
import type { FilePosition } from "../../model/text";
import { styled, type Style, type Text } from "./text";

export type PlacedProblem = Pick<Problem, "code" | "severity" | "message"> & FilePosition;

const STYLES: Readonly<Record<Severity, Style>> = { error: "red", warning: "yellow", info: "cyan" };

/** In the form that compilers use, which editors and terminals turn into a link. */
export function problemLine(problem: PlacedProblem): Text {
  const { severity, message, code } = problem;
  return [
    describePosition(problem),
    ": ",
    styled(STYLES[severity], severity),
    `: ${message} `,
    styled("dim", `(${code})`),
  ];
}

export function describePosition({ file, line, column }: FilePosition): string {
  return `${file}:${line}:${column}`;
}
