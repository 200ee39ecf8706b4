import type { Problem, ProblemCode } from "../model/problem";
import type { Place, Span } from "../model/text";

/** A problem before the config has given it a severity. */
export type Finding = Pick<Problem, "code" | "file" | "span" | "message">;

export function finding(code: ProblemCode, { file, span }: Place, message: string): Finding {
  return { code, file, span, message };
}

export function placeIn(file: string, { start, end }: Span): Place {
  return { file, span: { start, end } };
}
