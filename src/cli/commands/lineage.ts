import { Option } from "commander";
import type { TableUse } from "../../lineage/script-lineage";
import { positionsIn } from "../../model/text";
import { DIALECT_NAMES } from "../../sql/dialect";
import { displayName } from "../../sql/names";
import type { Command } from "../command";
import { analyseFiles, type AnalysedFile } from "../lineage/files";
import { aligned } from "../terminal/grid";
import { problemLine } from "../terminal/problems";
import { indented, styled, warningLine, type Text } from "../terminal/text";

interface FileLineage {
  readonly path: string;
  readonly sources: readonly string[];
  readonly sinks: readonly string[];
}

export const lineage: Command<{ dialect?: string }> = {
  usage: "lineage [files...]",
  summary: "Show the tables that SQL files read and write; needs no config",
  details: "A folder stands for the SQL files in it, and no name for the whole project.",
  options: [new Option("--dialect <name>", "one of sqlglot's names (default: the project's, or a permissive one)")],
  perform({ flags, errors }, paths, { dialect }) {
    if (dialect !== undefined && !DIALECT_NAMES.includes(dialect.toLowerCase())) {
      errors.print([warningLine(`${dialect} has no rules of its own, so the common dialect applies.`)]);
    }
    const files: FileLineage[] = [];
    for (const file of analyseFiles(flags, paths, dialect)) {
      errors.print(warningsOf(file));
      files.push({ path: file.path, sources: namesOf(file.lineage?.sources), sinks: namesOf(file.lineage?.sinks) });
    }
    return { document: { files }, lines: files.length > 0 ? files.flatMap(linesOf) : ["No SQL files."] };
  },
};

function namesOf(tables: readonly TableUse[] = []): string[] {
  return [...new Set(tables.map(({ name }) => displayName(name)))].sort();
}

function warningsOf({ path, text, problems }: AnalysedFile): Text[] {
  if (problems.length === 0) return [];
  const positionOf = positionsIn(text);
  return problems.map(({ code, message, span }) =>
    problemLine({ code, message, severity: "warning", file: path, ...positionOf(span.start) }),
  );
}

function linesOf({ path, sources, sinks }: FileLineage): Text[] {
  const list = (names: readonly string[]): Text => names.join(", ") || styled("dim", "nothing");
  return [
    styled("bold", path),
    ...indented(
      aligned([
        ["reads", list(sources)],
        ["writes", list(sinks)],
      ]),
    ),
  ];
}
