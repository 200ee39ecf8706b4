import net from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { Connection, FieldPacket, QueryError, ResultSetHeader, SslOptions } from "mysql2";
import { EngineError, type Column, type Rows, type Value } from "../../model/session";
import { endsWithin, unlessAborted } from "../abort";
import { DuplicateColumns, LoginRefused, type Statement } from "../driver";
import { offsetOfOnly, offsetOfPosition } from "../position";
import { bytesValue, collectRows, floatValue, integerValue, textValue, typeTable } from "../values";

export interface Target {
  readonly host: string;
  readonly port: number;
  readonly socketPath?: string;
  readonly user: string;
  readonly password?: string;
  readonly database?: string;
  readonly ssl?: ConnectionOptions & { readonly verifyIdentity: boolean };
}

/** One socket to the server. */
export interface Wire {
  readonly threadId: number;
  readonly isAlive: () => boolean;
  readonly send: (statement: Statement) => Promise<Rows>;
  readonly inTransaction: () => Promise<boolean>;
  /** Logs in again on the same socket. Unlike the protocol's reset, that also forgets a USE. */
  readonly renew: () => Promise<void>;
  readonly close: () => Promise<void>;
}

const CHARSET = "UTF8MB4_GENERAL_CI";
const BINARY_CHARSET = 63;
const IN_TRANSACTION = 1;
const GOODBYE_MS = 1000;
const [TIMESTAMP, BIT, JSON_TYPE] = [7, 16, 245];

const typeOf = typeTable<number | undefined>(
  [[1, 2, 3, 8, 9, 13, BIT], { kind: "number", read: integerValue }],
  [[4, 5], { kind: "number", read: floatValue }],
  [[0, 246], { kind: "number" }],
  [[TIMESTAMP, 10, 11, 12, 14], { kind: "time" }],
  [[15, 247, 248, 249, 250, 251, 252, 253, 254], { kind: "text" }],
);

export async function openWire({ host, port, socketPath, ssl, ...login }: Target, signal: AbortSignal): Promise<Wire> {
  const { default: driver } = await import("mysql2");
  signal.throwIfAborted();
  const socket = socketPath ? net.connect(socketPath) : net.connect({ host, port, noDelay: true, keepAlive: true });
  // For an IP address mysql2 names no host to TLS, and Node would then check the certificate against "localhost".
  Object.assign(socket, { _host: host });
  const connection = driver.createConnection({
    ...login,
    host,
    port,
    stream: socket,
    ssl: ssl as SslOptions | undefined,
    charset: CHARSET,
    connectTimeout: 0,
    flags: ["-IGNORE_SPACE", "-FOUND_ROWS", "-LOCAL_FILES"],
  });
  const ended = new AbortController();
  const end = (cause: Error): void => {
    ended.abort(new EngineError(cause.message));
    socket.destroy();
  };
  connection.on("error", end);
  const closed = new Promise((resolve) => socket.on("close", resolve));
  void closed.then(() => end(new Error("The server closed the connection.")));

  const call = (start: (done: (error: Error | null) => void) => void): Promise<void> =>
    unlessAborted(
      new Promise((resolve, reject) => start((error) => (error ? reject(error) : resolve()))),
      ended.signal,
    );
  const exchange = (statement: Statement): Promise<Outcome> =>
    unlessAborted(query(connection, statement), ended.signal);
  /** Gives the server's own default collation, as its client does. */
  const setNames = (): Promise<unknown> => exchange({ sql: "SET NAMES utf8mb4" });

  try {
    await unlessAborted(
      new Promise((resolve, reject) => connection.once("connect", resolve).once("error", reject)).then(setNames),
      signal,
    );
  } catch (error) {
    socket.destroy();
    throw (error as QueryError).code === "ER_ACCESS_DENIED_ERROR" ? new LoginRefused((error as Error).message) : error;
  }

  return {
    threadId: connection.threadId,
    isAlive: () => !ended.signal.aborted,
    send: async (statement) => (await exchange(statement)).rows,
    inTransaction: async () => ((await exchange({ sql: "DO 0" })).status & IN_TRANSACTION) !== 0,
    async renew() {
      await call((done) => connection.changeUser({ ...login, charset: CHARSET }, done));
      await setNames();
    },
    async close() {
      if (ended.signal.aborted) return;
      connection.end(() => undefined);
      await endsWithin(GOODBYE_MS, closed);
      end(new Error("The connection was closed."));
    },
  };
}

interface Outcome {
  readonly rows: Rows;
  readonly status: number;
}

/** Listens to events, since with a callback mysql2 holds every row. */
function query(connection: Connection, { sql, maxRows }: Statement): Promise<Outcome> {
  const collector = collectRows(maxRows);
  const results: FieldPacket[][] = [];
  let status = 0;
  return new Promise((resolve, reject) => {
    connection
      .query({ sql, rowsAsArray: true, typeCast: false })
      .on("fields", (fields: unknown) => fields && results.push(fields as FieldPacket[]))
      .on("result", (result: unknown) => {
        if (!Array.isArray(result)) status = (result as ResultSetHeader).serverStatus;
        else if (results.length === 1)
          collector.add(() => results[0]!.map((field, at) => valueOf(result[at] as Buffer | null, field)));
      })
      .on("error", (error) => reject(engineError(error, sql)))
      .on("end", () => {
        resolve({ rows: collector.finish(results[0]?.map(columnOf) ?? []), status });
      });
  });
}

function columnOf(field: FieldPacket): Column {
  const kind = isBytes(field) ? "other" : typeOf(field.columnType).kind;
  return { name: field.name, kind, ...(field.columnType === TIMESTAMP ? { zoned: true } : {}) };
}

function isBytes({ columnType, characterSet }: FieldPacket): boolean {
  return (
    characterSet === BINARY_CHARSET && columnType !== JSON_TYPE && ["text", "other"].includes(typeOf(columnType).kind)
  );
}

function valueOf(bytes: Buffer | null, field: FieldPacket): Value {
  if (bytes === null) return null;
  if (isBytes(field)) return bytesValue(bytes);
  return textValue(
    field.columnType === BIT ? `${BigInt(`0x0${bytes.toString("hex")}`)}` : bytes.toString(),
    typeOf(field.columnType),
  );
}

function engineError({ code, message }: QueryError, sql: string): Error {
  if (code === "ER_DUP_FIELDNAME") return new DuplicateColumns(message);
  const [, near, line] = /near '(.*?)(?:\.\.\.)?' at line (\d+)$/s.exec(message) ?? [];
  if (near === undefined)
    return new EngineError(message, offsetOfOnly(sql, /^Unknown column '(.*?)'/.exec(message)?.[1]));
  // The server counts lines from the statement's first word.
  const indent = sql.length - sql.trimStart().length;
  const lineStart = indent + (offsetOfPosition(sql.trimStart(), Number(line), 0) ?? 0);
  return new EngineError(message, near ? Math.max(sql.indexOf(near, lineStart), lineStart) : sql.trimEnd().length);
}
