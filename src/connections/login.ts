import { invalidConnection } from "../wire/settings";
import { describeDatabase } from "../model/connection";
import { LoginRefused, type Database, type Link } from "../model/driver";
import type { Account } from "../model/editor-channel";
import { messageOf } from "../model/refusal";
import { EngineError } from "../model/session";
import { createMask } from "../secrets/mask";
import { credentialsOf } from "../secrets/passwords";
import { unlessAborted } from "../wire/abort";

const CONNECT_TIMEOUT_SECONDS = 10;
const MAX_TIMEOUT_SECONDS = 86_400;

export type AskPassword = (account: Account) => Promise<string | undefined>;

export interface Login {
  readonly connect: (signal?: AbortSignal) => Promise<Link>;
  /** What an error says, without any secret of this login. */
  readonly describe: (error: unknown) => string;
}

/** Connects within the time-out. A password is asked for once, and only after the server has refused a login without. */
export function createLogin(database: Database, askPassword: AskPassword | undefined): Login {
  const { settings, account, identity } = database;
  const timeoutSeconds = connectTimeout(database);
  const credentials = credentialsOf(settings);
  let password = settings.password;
  let answer: Promise<void> | undefined;

  const describe = (error: unknown): string => createMask({ credentials })(causeOf(error));

  async function ask(whose: Account): Promise<void> {
    password = await askPassword?.(whose);
    if (password) credentials.push(password);
  }

  async function connectAsking(signal: AbortSignal | undefined): Promise<Link> {
    const tried = password;
    try {
      return await connectWithin(timeoutSeconds, (limit) => database.connect(tried, limit), signal);
    } catch (error) {
      if (!(error instanceof LoginRefused) || tried !== undefined || !account) throw error;
      await unlessAborted((answer ??= ask(account)), signal);
      if (password === undefined) throw error;
      return connectAsking(signal);
    }
  }

  async function connectPrepared(signal: AbortSignal | undefined): Promise<Link> {
    const link = await connectAsking(signal);
    try {
      if (link.prepare) await unlessAborted(link.prepare(), signal);
      return link;
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  return {
    describe,
    connect: (signal) =>
      connectPrepared(signal).catch((error: unknown) => {
        signal?.throwIfAborted();
        const cause = describe(error).replace(/\s*\n\s*/g, " ");
        throw new EngineError(`Cannot connect to "${settings.id}" (${describeDatabase(identity)}): ${cause}`);
      }),
  };
}

async function connectWithin(
  seconds: number,
  connect: (limit: AbortSignal) => Promise<Link>,
  signal: AbortSignal | undefined,
): Promise<Link> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`no answer within ${seconds} s`)), seconds * 1000);
  const connecting = connect(limit.signal);
  try {
    return await unlessAborted(unlessAborted(connecting, limit.signal), signal);
  } catch (error) {
    limit.abort(error);
    connecting.then((late) => late.close()).catch(() => undefined);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function connectTimeout({ settings }: Database): number {
  const seconds = Number(settings.options?.connect_timeout ?? CONNECT_TIMEOUT_SECONDS);
  if (!(seconds >= 0)) throw invalidConnection(settings.id, "connect_timeout must be a number of seconds");
  // To libpq, 0 means no limit.
  return Math.min(seconds || MAX_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS);
}

/** Node gives no message when every address of a host fails, and `fetch` keeps its own in `cause`. */
function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(causeOf).join("; ");
  if (error instanceof TypeError && error.cause) return causeOf(error.cause);
  return messageOf(error);
}
