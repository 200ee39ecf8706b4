import fs from "node:fs";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, parse, type Options } from "csv-parse";
import { messageOf } from "../../../../model/refusal";

const DELIMITERS = [",", ";", "\t", "|"];
/** Keeps a quote that is never closed from reading the whole file into memory. */
const MAX_ROW_BYTES = 16 * 2 ** 20;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8; save it as "CSV UTF-8"',
  CSV_QUOTE_NOT_CLOSED: "a quote is never closed",
  CSV_MAX_RECORD_SIZE: "a row is longer than 16 MB, or a quote is never closed",
  CSV_INVALID_CLOSING_QUOTE: "a quote inside a quoted field must be doubled",
  INVALID_OPENING_QUOTE: "a field that holds a quote must be quoted",
};

/** What is wrong with the row that was handed over last. */
export class BadRow extends Error {}

export function isEmptyRow(fields: readonly string[]): boolean {
  return fields.every((field) => field.trim() === "");
}

/** How a file is laid out, as its header shows. */
export interface Layout {
  readonly delimiter: string;
  /** Spaces stand beside every delimiter, and so are no part of the values. */
  readonly isPadded?: boolean;
  /** The first line is Excel's `sep=;`. */
  readonly namesDelimiter?: boolean;
}

/** The delimiter is the one that parts the header into the most names. */
export async function layoutOf(file: string): Promise<Layout> {
  const headers: string[][] = DELIMITERS.map(() => []);
  for (const [index, delimiter] of DELIMITERS.entries()) {
    const found = new Error("The header is read.");
    const measure = (fields: string[]): void => {
      if (DELIMITERS.some((other) => isEmptyRow(fields.join("").split(other)))) return;
      headers[index] = fields;
      throw found;
    };
    // A fault is reported when the file is read in earnest.
    await readRecords(file, { delimiter }, measure, { relax_quotes: true }).catch(() => undefined);
  }
  const header = headers.reduce((widest, other) => (other.length > widest.length ? other : widest));
  const delimiter = DELIMITERS[headers.indexOf(header)]!;
  const isPadded =
    header.length > 1 && header.slice(1).every((name, index) => /^ /.test(name) || / $/.test(header[index]!));
  return { delimiter, isPadded, namesDelimiter: /^sep=.$/i.test(header.join(delimiter)) };
}

/** Streams a file's rows, apart from blank lines. An error names the file, and the line on which the bad row starts. */
export async function readRecords(
  file: string,
  { delimiter, isPadded, namesDelimiter }: Layout,
  take: (fields: string[], line: number) => void,
  more: Options = {},
): Promise<void> {
  // The parser's own count takes a quoted CRLF for two lines.
  let filledLines = 0;
  const line = (): number => filledLines + parser.info.empty_lines + 1;
  const options: Options = {
    ...more,
    delimiter,
    trim: isPadded,
    record_delimiter: ["\r\n", "\n", "\r"],
    skip_empty_lines: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_BYTES,
    on_record(fields) {
      if (filledLines > 0 || !namesDelimiter) take(fields, line());
      filledLines += fields.reduce((lines, field) => lines + (field.match(/\r\n?|\n/g)?.length ?? 0), 1);
      return null;
    },
  };
  const parser = parse(options);
  try {
    await pipeline(fs.createReadStream(file), decode, parser, new Writable({ objectMode: true }));
  } catch (error) {
    const isOfRow = error instanceof CsvError || error instanceof BadRow;
    const place = isOfRow ? `${file}, line ${line()}` : file;
    const cause = CAUSES[String((error as { code?: unknown }).code)] ?? messageOf(error);
    throw new Error(`${place}: ${cause}.`, { cause: error });
  }
}

/** Drops a byte order mark too. */
async function* decode(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}
