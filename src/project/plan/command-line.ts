import { withoutGuards } from "../../model/placeholders";
import type { Place } from "../../model/text";
import { inlineSource, type Renderer } from "./rendering";

/** Renders a command's words, and gives them for each target that `{table}` may stand for. */
export function commandLine(
  words: readonly string[],
  render: Renderer,
  placeOf: (index: number) => Place,
): (target: string) => string[] {
  const rendered = words.map((word, index) => render.withPlaceholders(inlineSource(word, placeOf(index))));
  return (target) => rendered.map((word) => withoutGuards(word.split("{table}").join(target)));
}
