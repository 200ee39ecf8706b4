/** Chooses the branches of unknown conditions, over as few renderings as reach them all. */
export interface BranchExplorer {
  /** Starts the next rendering. False once every condition that was met has gone both ways. */
  next(): boolean;
  /** Within one rendering, the same condition always goes the same way. */
  readonly decide: (condition: string) => boolean;
}

interface Fork {
  readonly condition: string;
  /** The way that it has not gone. */
  readonly way: boolean;
  /** The choices of the rendering that met it, of which the first `reachedAfter` lead to it. */
  readonly choices: ReadonlyMap<string, boolean>;
  readonly reachedAfter: number;
}

export function exploreBranches(): BranchExplorer {
  const met = new Set<string>();
  const open = new Map<string, Fork>();
  let choices: Map<string, boolean> | undefined;
  let route = new Map<string, boolean>();
  return {
    next() {
      const [fork] = open.values();
      if (choices && !fork) return false;
      route = new Map(fork && [...[...fork.choices].slice(0, fork.reachedAfter), [fork.condition, fork.way]]);
      if (fork) open.delete(fork.condition);
      choices = new Map();
      return true;
    },
    decide(condition) {
      const chosen = choices!.get(condition);
      if (chosen !== undefined) return chosen;
      const untried = open.get(condition)?.way;
      const way = route.get(condition) ?? untried ?? true;
      if (way === untried) open.delete(condition);
      if (!met.has(condition))
        open.set(condition, { condition, way: !way, choices: choices!, reachedAfter: choices!.size });
      met.add(condition);
      choices!.set(condition, way);
      return way;
    },
  };
}
