import { LAYER_GAP, middleOf, type Box, type Point } from "./layout/geometry";

/** Where an edge meets a card: `offset` below its top. */
export interface Port {
  readonly box: Box;
  readonly offset: number;
}

/** In the terms of Cytoscape's unbundled Bézier edges. */
export interface Curve {
  readonly start: string;
  readonly end: string;
  readonly weights: number[];
  readonly distances: number[];
}

/** Leaves one card's right side, follows its lanes, and enters another's left. */
export function curveBetween(source: Port, sink: Port, lanes: readonly Point[]): Curve {
  const start = { x: source.box.x + source.box.width, y: source.box.y + source.offset };
  const end = { x: sink.box.x, y: sink.box.y + sink.offset };
  const stops = [
    start,
    ...lanes.flatMap(({ x, y }) => [
      { x, y },
      { x: x + source.box.width, y },
    ]),
    end,
  ];
  const controls = end.x > start.x ? levelBends(stops) : loopBack(start, end, Math.min(source.box.y, sink.box.y));

  // Cytoscape wants each control point as a fraction along the straight line and a distance from it.
  const [across, down] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(across, down);
  return {
    start: fromMiddle(source.box, start),
    end: fromMiddle(sink.box, end),
    weights: controls.map(({ x, y }) => ((x - start.x) * across + (y - start.y) * down) / length ** 2),
    distances: controls.map(({ x, y }) => ((y - start.y) * across - (x - start.x) * down) / length),
  };
}

/** An S-bend across each gap between layers, level at both ends. */
function levelBends(stops: readonly Point[]): Point[] {
  return stops.flatMap((stop, index) => {
    const other = stops[index % 2 === 0 ? index + 1 : index - 1]!;
    const bend = { x: stop.x + (other.x - stop.x) * 0.4, y: stop.y };
    if (index === 0 || index === stops.length - 1) return [bend];
    // A second point on the level keeps the curve inside its lane.
    return index % 2 === 0 ? [stop, bend] : [bend, stop];
  });
}

/** The edge that closes a cycle arches back over both cards. */
function loopBack(start: Point, end: Point, top: number): Point[] {
  const reach = LAYER_GAP / 2;
  const [right, left, above] = [start.x + reach, end.x - reach, top - reach];
  return [
    { x: right, y: start.y },
    { x: right, y: above },
    { x: left, y: above },
    { x: left, y: end.y },
  ];
}

function fromMiddle(box: Box, { x, y }: Point): string {
  const middle = middleOf(box);
  return `${x - middle.x}px ${y - middle.y}px`;
}
