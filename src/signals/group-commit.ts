import { setImmediate as immediate } from "node:timers/promises";
import type { WriteOptions } from "../model/store-driver";

type Work<Sql, T> = (sql: Sql) => Promise<T>;
type Write<Sql> = <T>(work: Work<Sql, T>, options?: WriteOptions) => Promise<T>;

interface Group<Sql> {
  readonly works: Work<Sql, unknown>[];
  flush: boolean;
}

/**
 * Lets writes that come together share a transaction, and so one wait for the disk. They run in the order that they
 * came, none resolves before all are committed, and if one fails they all do.
 */
export function groupingCommits<Sql>(inTurn: <T>(work: () => Promise<T>) => Promise<T>, write: Write<Sql>): Write<Sql> {
  let gathering: { readonly group: Group<Sql>; readonly results: Promise<unknown[]> } | undefined;

  async function commit(group: Group<Sql>): Promise<unknown[]> {
    // Answers from the engine that have already arrived bring their writes along.
    await immediate();
    gathering = undefined;
    const all: Work<Sql, unknown[]> = async (sql) => {
      const results = [];
      for (const work of group.works) results.push(await work(sql));
      return results;
    };
    return write(all, { flush: group.flush });
  }

  return async <T>(work: Work<Sql, T>, { flush = true }: WriteOptions = {}) => {
    if (!gathering) {
      const group = { works: [], flush };
      gathering = { group, results: inTurn(() => commit(group)) };
    }
    const { group, results } = gathering;
    group.flush ||= flush;
    const index = group.works.push(work) - 1;
    return (await results)[index] as T;
  };
}
