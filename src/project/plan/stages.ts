import { isPartitioned } from "../../model/context";
import { signalId, type SignalKey } from "../../model/signal";

/** One table in one context. Where the run has more contexts than the table, several of them ask for the same job. */
export interface Job extends SignalKey {
  /** The indexes of the run's contexts that ask for it, in order. */
  readonly askedBy: readonly number[];
  readonly needs: readonly SignalKey[];
}

export interface StagedJob<J> {
  readonly job: J;
  /** The index of the context whose pairs its templates get. */
  readonly index: number;
}

/** The run goes through its contexts in rounds; an unpartitioned table has its turn at the start of a round. */
interface Turn {
  readonly round: number;
  readonly index: number;
}

const START = -1;

/**
 * Gives each job the earliest turn that is not before a job that it needs. So a dimension comes first, each day in
 * order, and a summary of all days last; days that need that summary take a second round.
 */
export function intoStages<J extends Job>(jobs: readonly J[], contexts: number): StagedJob<J>[][] {
  if (contexts === 1) return [jobs.map((job) => ({ job, index: 0 }))];

  const turns = new Map<string, Turn>();
  const stages = new Map<number, StagedJob<J>[]>();
  for (const job of inOrderOfNeed(jobs)) {
    const latest = job.needs
      .flatMap((key) => turns.get(signalId(key)) ?? [])
      .reduce((one, other) => (isBefore(one, other) ? other : one), { round: 0, index: START });
    const own = isPartitioned(job.context) ? [job.askedBy[0]!, job.askedBy.at(-1)!] : [START];
    const index = own.find((candidate) => candidate >= latest.index);
    const turn = index === undefined ? { round: latest.round + 1, index: own[0]! } : { round: latest.round, index };
    turns.set(signalId(job), turn);

    const number = turn.round * (contexts + 1) + turn.index;
    if (!stages.has(number)) stages.set(number, []);
    const pairs = turn.index === START ? (turn.round === 0 ? 0 : contexts - 1) : turn.index;
    stages.get(number)!.push({ job, index: pairs });
  }
  return [...stages].sort(([one], [other]) => one - other).map(([, stage]) => stage);
}

function isBefore(one: Turn, other: Turn): boolean {
  return one.round === other.round ? one.index < other.index : one.round < other.round;
}

/** Jobs in a cycle come last; the gate refuses them. */
function inOrderOfNeed<J extends Job>(jobs: readonly J[]): Set<J> {
  const dependants = new Map(jobs.map((job) => [signalId(job), [] as J[]]));
  const unmet = new Map<J, number>();
  for (const job of jobs) {
    const lists = job.needs.map((key) => dependants.get(signalId(key))).filter((list) => list !== undefined);
    for (const list of lists) list.push(job);
    unmet.set(job, lists.length);
  }
  const ordered = new Set(jobs.filter((job) => unmet.get(job) === 0));
  for (const job of ordered) {
    for (const dependant of dependants.get(signalId(job))!) {
      unmet.set(dependant, unmet.get(dependant)! - 1);
      if (unmet.get(dependant) === 0) ordered.add(dependant);
    }
  }
  return new Set([...ordered, ...jobs]);
}
