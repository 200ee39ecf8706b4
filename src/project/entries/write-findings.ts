import { finding, type Finding } from "../../config/finding";
import type { Place } from "../../model/text";
import { displayName } from "../../sql/names";
import type { Lineage } from "../table";
import { suggestedCommand } from "./client-command";
import type { Declaration } from "./declaration";
import type { Target } from "./own-sink";
import { lineageFindings, type Analysed } from "./scripts";

export interface Write {
  readonly declaration: Declaration;
  /** The table's name, as the config renders it. */
  readonly name: string;
  readonly target: Target;
  readonly scripts: readonly Analysed[];
  readonly lineage: Lineage;
  /** The name is rendered and every script was read. */
  readonly whole: boolean;
}

/** What is wrong between an entry and its own SQL. */
export function writeFindings(write: Write): Finding[] {
  const { keys, isSpoiled } = write.declaration;
  const isVouchedFor = keys.sources !== undefined || keys.write === "opaque" || isSpoiled("sources");
  const analysed = lineageFindings(write.scripts).filter(({ code }) => code !== "lineage-incomplete" || !isVouchedFor);
  const canJudge = write.whole && write.scripts.length > 0 && write.lineage.parsed && !isSpoiled("write");
  return [...analysed, ...clientSyntax(write), ...(canJudge ? sinkFindings(write) : [])];
}

function sinkFindings(write: Write): Finding[] {
  const { declaration, scripts, lineage, target } = write;
  const { writeMode, command } = declaration.settings;
  if (writeMode === "opaque") return [];
  // A command may itself store what its files select.
  if (scripts.every((script) => !script.lineage.canWrite))
    return writeMode || command ? notRerunnable(write) : noSink(write);
  if (target.sink)
    return writeMode === "replace" || writeMode === "append" ? alreadyWrites(write) : notRerunnable(write);
  const allKnown = scripts.every((script) => script.lineage.allSinksKnown);
  return allKnown && lineage.sinks.length > 0 ? sinkMismatch(write) : notRerunnable(write);
}

function sinkMismatch({ declaration, name, lineage, target }: Write): Finding[] {
  const sink = lineage.sinks.findLast(({ lasting }) => lasting) ?? lineage.sinks.at(-1)!;
  const written = lineage.sinks.slice(0, 5).map((one) => displayName(one.name));
  // The same spelling, sent elsewhere by USE, search_path or quotes.
  const [actual, wanted] = written.includes(name) ? [sink.key, target.key] : [written.join(", "), name];
  const others = lineage.sinks.length > 5 ? " and others" : "";
  const hint =
    actual.normalize() === wanted.normalize() ? " They look alike, but encode their accents differently." : "";
  const message = `The SQL writes ${actual}${others}, but its entry's table is ${wanted}.${hint}`;
  return [sink.place, declaration.placeOf("table")].map((place) => finding("sink-mismatch", place, message));
}

function noSink({ name, scripts }: Write): Finding[] {
  const message =
    `Running this SQL writes nothing, so it cannot build ${name}. ` +
    `To store a SELECT, set "write" to "replace" or "append"; if a function does the writing, to "opaque".`;
  return [finding("no-sink", startOf(scripts.at(-1)!), message)];
}

function alreadyWrites({ declaration, name }: Write): Finding[] {
  const message = `"write": "${declaration.settings.writeMode}" is for a bare SELECT, but this SQL writes ${name} itself.`;
  return [finding("invalid-config", declaration.placeOf("write"), message)];
}

function notRerunnable({ declaration, name, scripts, target }: Write): Finding[] {
  const { writeMode } = declaration.settings;
  const writing = scripts.filter(({ lineage }) => lineage.canWrite);
  const appends =
    writeMode === undefined && target.sink && writing.length > 0 && writing.every(({ lineage }) => lineage.onlyAppends);
  if (!appends && writeMode !== "append") return [];
  const message =
    `This only appends to ${name}, so a second run doubles the rows. ` +
    `Give the entry a "partition" and "write": "replace_partition", or delete the old rows first.`;
  return [finding("not-rerunnable", target.sink?.place ?? declaration.placeOf("write"), message)];
}

function clientSyntax({ declaration, scripts }: Write): Finding[] {
  if (declaration.settings.command || declaration.isSpoiled("command")) return [];
  return scripts.flatMap(({ source, lineage }) => {
    const [span] = lineage.clientSyntax;
    if (!span) return [];
    const command = suggestedCommand(scripts, declaration.naming.dialect).map((argument) => JSON.stringify(argument));
    const message =
      `Only a command-line client understands this, so it cannot be sent to the database. ` +
      `Run the script through the client, with "command": [${command.join(", ")}] beside "file".`;
    return [finding("cannot-run", source.place(span), message)];
  });
}

/** The first word that is no comment. */
function startOf({ source }: Analysed): Place {
  const word = /--.*|\/\*[^]*?(?:\*\/|$)|(\S+)/g;
  for (const { 1: found, index } of source.text.matchAll(word)) {
    if (found) return source.place({ start: index, end: index + found.length });
  }
  return source.place({ start: 0, end: 0 });
}
