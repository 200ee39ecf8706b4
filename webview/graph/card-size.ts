import type { GraphNode } from "../../src/model/pages";

// These match the sizes in cards.css.
const ROOMY = { compact: false, headerHeight: 46, gap: 16 };
const COMPACT = { compact: true, headerHeight: 26, gap: 8 };
const MISMATCH_HEIGHT = 24;
const ROW_HEIGHT = 20;
const ROWS_PADDING = 4;
const MARGINS_WIDTH = 44;
const TOOLS_WIDTH = 30;

/** Past this many tables a card has one line, so that more of them fit at a size that can be read. */
const MAX_ROOMY_TABLES = 20;
const MIN_WIDTH = 184;
const MAX_WIDTH = 300;

/** What all the cards of one drawing share. One width makes layers line up. */
export interface CardSize {
  readonly compact: boolean;
  readonly headerHeight: number;
  readonly gap: number;
  readonly width: number;
}

export function cardSizeFor(nodes: readonly GraphNode[], labels: Iterable<string>): CardSize {
  const ruler = new OffscreenCanvas(0, 0).getContext("2d")!;
  const widest = (texts: Iterable<string>, font: string): number => {
    ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
    return Math.max(0, ...[...texts].map((text) => ruler.measureText(text).width));
  };
  const mismatches = nodes.flatMap(({ mismatch }) => (mismatch === undefined ? [] : [`SQL writes ${mismatch}`]));
  const style = nodes.length > MAX_ROOMY_TABLES ? COMPACT : ROOMY;
  // Not the real captions, since a change of state must move nothing.
  const captions = style.compact ? [] : nodes.map(({ schema = "" }) => `No signal · ${schema}`);
  const needed = Math.max(widest(labels, "600 13px") + TOOLS_WIDTH, widest([...mismatches, ...captions], "11px"));
  return { ...style, width: Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, Math.ceil((needed + MARGINS_WIDTH) / 8) * 8)) };
}

export function heightOf(node: GraphNode, size: CardSize): number {
  const rows = node.columns ? Math.max(node.columns.length, 1) * ROW_HEIGHT + 2 * ROWS_PADDING : 0;
  return columnsTop(node, size) + rows;
}

/** How far below the top of its card a column's edges attach. */
export function columnOffset(node: GraphNode, column: string, size: CardSize): number {
  const index = node.columns?.findIndex(({ name }) => name === column) ?? 0;
  return columnsTop(node, size) + ROWS_PADDING + (index + 0.5) * ROW_HEIGHT;
}

function columnsTop({ mismatch }: GraphNode, { headerHeight }: CardSize): number {
  return headerHeight + (mismatch === undefined ? 0 : MISMATCH_HEIGHT);
}
