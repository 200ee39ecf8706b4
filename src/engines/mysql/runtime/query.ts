import type { Connection, FieldPacket, QueryError, ResultSetHeader } from "mysql2";
import { DuplicateColumns, type Statement } from "../../../model/driver";
import { EngineError, type Column, type Rows, type Value } from "../../../model/session";
import { offsetOfOnly, offsetOfPosition } from "../../../wire/position";
import { bytesValue, collectRows, floatValue, integerValue, textValue, typeTable } from "../../../wire/values";

const BINARY_CHARSET = 63;
const [TIMESTAMP, BIT, JSON_TYPE] = [7, 16, 245];

/** By the protocol's column types. */
const typeOf = typeTable<number | undefined>(
  [[1, 2, 3, 8, 9, 13, BIT], { kind: "number", read: integerValue }],
  [[4, 5], { kind: "number", read: floatValue }],
  [[0, 246], { kind: "number" }],
  [[TIMESTAMP, 10, 11, 12, 14], { kind: "time" }],
  [[15, 247, 248, 249, 250, 251, 252, 253, 254], { kind: "text" }],
);

export interface Outcome {
  readonly rows: Rows;
  readonly status: number;
}

/** Listens to events, since with a callback mysql2 holds every row. */
export function query(connection: Connection, { sql, maxRows }: Statement): Promise<Outcome> {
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
