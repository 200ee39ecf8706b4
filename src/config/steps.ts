/** Long work that yields after each small piece, so that the editor can spread it over many turns of its event loop. */
export type Steps<Result = void> = Generator<void, Result, void>;

export function drain<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Awaits `pause` between steps. It returns nothing while there is time left, which costs no turn of the event loop. */
export async function drainWithPauses<Result>(
  steps: Steps<Result>,
  pause: () => Promise<void> | undefined | void,
): Promise<Result> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    const paused = pause();
    if (paused) await paused;
  }
}
