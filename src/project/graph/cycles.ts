import { finding, type Finding } from "../../config/finding";
import type { Slot } from "./catalog";
import { knots, shortestPath, type Edges } from "./components";
import type { Wait } from "./link";

/** Each search costs as much as its knot, so a large one gets only so many. */
const MAX_SEARCHES = 20;
const MAX_SHOWN = 40;

/** What cycles mean for one table. */
export interface Tangle {
  /** The indexes of the entries that it does not run after, since an optional or shifted wait would close a cycle. */
  readonly released: ReadonlySet<number>;
  /** The cycle that it is on, or one that it is tied to. */
  readonly cycle?: { readonly path: string; readonly through: number; readonly isOnIt: boolean };
}

export function edgesOf(waits: readonly Wait[], self: Slot): number[] {
  return waits.filter(({ slot }) => slot && slot !== self).map(({ slot }) => slot!.index);
}

/** By entry index, for the few entries that are in a knot. */
export function findTangles(
  slots: readonly Slot[],
  edges: Edges,
  waitsOf: (slot: Slot) => readonly Wait[],
): Map<number, Tangle> {
  const tangles = new Map<number, Tangle>();
  for (const knot of knots(edges)) {
    const members = knot.map((index) => slots[index]!);
    const local = new Map(members.map((slot, position) => [slot, position]));
    const inside = (slot: Slot, firm: boolean): number[] =>
      waitsOf(slot).flatMap((wait) =>
        wait.slot !== slot && (wait.hold === "firm") === firm ? (local.get(wait.slot!) ?? []) : [],
      );
    const kept = members.map((slot) => inside(slot, true));
    const cycles = describeCycles(kept, members);
    members.forEach((slot, position) => {
      const released = new Set<number>();
      for (const upstream of inside(slot, false)) {
        if (kept[position]!.includes(upstream)) continue;
        if (shortestPath(upstream, position, (node) => kept[node]!)) released.add(knot[upstream]!);
        else kept[position]!.push(upstream);
      }
      tangles.set(slot.index, { released, cycle: cycles.get(position) });
    });
  }
  return tangles;
}

function describeCycles(edges: Edges, members: readonly Slot[]): Map<number, Tangle["cycle"]> {
  const cycles = new Map<number, Tangle["cycle"]>();
  for (const knot of knots(edges)) {
    const inKnot = new Set(knot);
    const successors = (node: number): number[] => edges[node]!.filter((next) => inKnot.has(next));
    let searches = 0;
    let path = "";
    for (const node of knot) {
      if (cycles.has(node)) continue;
      if (searches++ >= MAX_SEARCHES) {
        cycles.set(node, { path, through: members[successors(node)[0]!]!.index, isOnIt: false });
        continue;
      }
      const cycle = shortestPath(node, node, successors)!;
      path = describePath(cycle.map((step) => members[step]!));
      cycle.slice(1).forEach((next, at) => {
        if (!cycles.has(cycle[at]!)) cycles.set(cycle[at]!, { path, through: members[next]!.index, isOnIt: true });
      });
    }
  }
  return cycles;
}

export function describePath(path: readonly Slot[]): string {
  const names = path.map(({ built }) => built.table.name);
  const hidden = names.length - MAX_SHOWN;
  if (hidden > 1) names.splice(MAX_SHOWN / 2, hidden, `… ${hidden} more …`);
  return names.join(" → ");
}

export function cycleFindings(self: Slot, waits: readonly Wait[], tangle: Tangle | undefined): Finding[] {
  const { name } = self.built.table;
  const isInCycle = ({ slot, hold }: Wait): boolean =>
    hold === "firm" && slot !== undefined && (slot === self || slot.index === tangle?.cycle?.through);
  return waits.filter(isInCycle).map(({ slot, place }) => {
    if (slot === self)
      return finding("cycle", place, `${name} waits for itself in the same context: ${name} → ${name}.`);
    const { path, isOnIt } = tangle!.cycle!;
    const subject = isOnIt ? "These tables wait" : `${name} both feeds and waits for tables that wait`;
    return finding("cycle", place, `${subject} on each other: ${path}.`);
  });
}
