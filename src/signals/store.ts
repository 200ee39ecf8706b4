import type { DatabaseIdentity } from "../model/connection";
import type { SignalKey } from "../model/signal";
import type { SignalReader } from "../model/signal-reader";
import type { StoreDatabase } from "./database";
import { addHistory, pruneHistory } from "./history";
import { signalReader } from "./reader";
import { revoke, tellDependants } from "./revocation";
import { findSignal, keyOf, putSignal, stored } from "./signal-rows";
import { putWrite } from "./writes";

export interface ByHand {
  readonly by: string;
  readonly reason?: string;
}

/** `read` and `write` run one transaction each; the gate composes its steps from this folder's functions in them. */
export interface SignalStore extends SignalReader, Pick<StoreDatabase, "read" | "write"> {
  /** A person vouches for the data, whatever the last write came to. */
  set(key: SignalKey, author: ByHand & { readonly database?: DatabaseIdentity }): Promise<void>;
  /** Returns every signal that went: none if this one did not stand, and otherwise this one first. */
  revoke(key: SignalKey, author: ByHand): Promise<SignalKey[]>;
  /** Removes history from before this time, and returns how many entries that was. */
  prune(before: number): Promise<number>;
}

export function signalStore(database: StoreDatabase, identify: SignalReader["identify"]): SignalStore {
  return {
    ...signalReader(database, identify),
    read: (work) => database.read(work),
    write: (work, options) => database.write(work, options),
    set: (key, author) =>
      database.write(async (sql) => {
        if (await findSignal(sql, key)) await tellDependants(sql, stored(key), [key.context]);
        await putWrite(sql, { ...key, finished: true, upstream: [] });
        await putSignal(sql, key, "set by hand", { ...author.database, set_by: author.by, reason: author.reason });
        await addHistory(sql, stored(key), "set", describeAuthor(author));
      }),
    revoke: (key, author) =>
      database.write(async (sql) => {
        if (!(await findSignal(sql, key))) return [];
        return (await revoke(sql, stored(key), describeAuthor(author))).map(keyOf);
      }),
    prune: (before) => database.write((sql) => pruneHistory(sql, before)),
  };
}

function describeAuthor({ by, reason }: ByHand): string {
  return reason ? `by ${by}: ${reason}` : `by ${by}`;
}
