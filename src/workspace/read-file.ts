import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import type { FileContent } from "../project/files";

export const MAX_FILE_MEGABYTES = 64;

const UTF8 = new TextDecoder();

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EISDIR: "it is a folder",
  ELOOP: "it is a loop of symbolic links",
};

/** The text has no byte order mark. */
export function readTextFile(file: string): FileContent {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile())
      return { kind: "unreadable", cause: stats.isDirectory() ? CAUSES.EISDIR! : "it is no plain file" };
    if (stats.size > MAX_FILE_MEGABYTES * 2 ** 20) {
      return { kind: "unreadable", cause: `it is larger than the limit of ${MAX_FILE_MEGABYTES} MB` };
    }
    const bytes = fs.readFileSync(descriptor);
    if (isUtf8(bytes)) return { kind: "text", text: UTF8.decode(bytes) };
    const ascii = bytes.toString("latin1").replace(/[^\t-~]+/g, "");
    return { kind: "unreadable", cause: "it is not UTF-8 text. Save it with the UTF-8 encoding", ascii };
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    return code === "ENOENT" || code === "ENOTDIR"
      ? { kind: "missing" }
      : { kind: "unreadable", cause: CAUSES[code] ?? message };
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
