import fc from "fast-check";
import { expect, test } from "vitest";
import { intersects } from "../../../webview/graph/layout/geometry";
import { layOut } from "../../../webview/graph/layout/lay-out";

const shapeOf = (cards, pairs) => ({
  cardWidth: 200,
  cardGap: 8,
  cards: cards.map((card, index) => ({ id: `t${index}`, height: 46, ...card })),
  edges: [...new Set(pairs.filter(([from, to]) => from !== to).map(String))].map((pair) => {
    const [source, sink] = pair.split(",").map((index) => `t${index}`);
    return { source, sink };
  }),
});

function shapes({ size, groups = [undefined], cycles = false }) {
  const card = fc.record({ height: fc.constantFrom(26, 46, 300), group: fc.constantFrom(...groups) });
  const pair = fc.tuple(fc.nat(size - 1), fc.nat(size - 1)).map((ends) => (cycles ? ends : ends.sort((a, b) => a - b)));
  const cards = fc.array(card, { minLength: size, maxLength: size });
  return fc.tuple(cards, fc.array(pair, { minLength: size, maxLength: 2 * size })).map((parts) => shapeOf(...parts));
}

const overlapping = (boxes) =>
  boxes.filter((box, index) => boxes.slice(index + 1).some((other) => intersects(box, other)));
const holds = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 1, numRuns: 15 });

test.each([
  ["a small graph", { size: 15 }],
  ["a large graph", { size: 300 }],
  ["a grouped graph", { size: 30, groups: ["a", "b", "c", undefined] }],
])("in %s data flows left to right, and nothing covers a card", (_, kind) => {
  holds(shapes(kind), (shape) => {
    const { boxes, groups, laneOf } = layOut(shape);
    const cards = [...boxes.values()];
    const ungrouped = shape.cards.filter(({ group }) => !group).map(({ id }) => boxes.get(id));
    expect(cards).toHaveLength(kind.size);
    expect(overlapping(cards)).toEqual([]);
    expect(overlapping([...groups.values(), ...ungrouped])).toEqual([]);
    expect(shape.edges.filter(({ source, sink }) => boxes.get(source).x + 200 >= boxes.get(sink).x)).toEqual([]);
    const lanes = shape.edges.flatMap(laneOf).map((point) => ({ ...point, width: 200, height: 0 }));
    expect(lanes.filter((lane) => cards.some((card) => intersects(card, lane)))).toEqual([]);
  });
});

test.each([12, 300])("%i tables with cycles all get a place of their own", (size) => {
  holds(shapes({ size, cycles: true }), (shape) => {
    const cards = [...layOut(shape).boxes.values()];
    expect(cards.filter(({ x, y }) => Number.isFinite(x + y))).toHaveLength(size);
    expect(overlapping(cards)).toEqual([]);
  });
});

test.each([10, 400])("%i separate pairs, listed out of order, are drawn with no crossing", (size) => {
  const pairs = Array.from({ length: size }, (_, index) => [index, size + ((index * 7) % size)]);
  const shape = shapeOf(Array(2 * size).fill({}), pairs);
  const { boxes } = layOut(shape);
  const downBy = (end) => shape.edges.toSorted((one, other) => boxes.get(one[end]).y - boxes.get(other[end]).y);
  expect(downBy("source")).toEqual(downBy("sink"));
});

test("an empty graph has an empty layout", () => {
  expect(layOut(shapeOf([], [])).bounds).toEqual({ x: 0, y: 0, width: 0, height: 0 });
});
