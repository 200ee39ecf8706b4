import { placeIn, type Finding } from "../../config/finding";
import { mergeValues } from "../../model/config-values";
import type { LooseFile } from "../project";
import type { Scope } from "../scope";
import type { Naming } from "../table";
import type { Rendering } from "./rendering";
import { analyseScripts, lineageFindings, summarise } from "./scripts";
import { fileText, unreadable, type Notes } from "./source-text";

export interface BuiltLoose {
  readonly file: LooseFile;
  readonly findings: readonly Finding[];
  readonly inputs: readonly string[];
}

/** SQL that no entry names is read as an entry with no keys of its own would read it. */
export function looseNaming(scope: Scope): Naming {
  return scope.naming(scope.connectionId, scope.config.defaults?.keys.dialect);
}

export function looseRendering(scope: Scope): Rendering {
  const { template = true, params } = scope.config.defaults?.keys ?? {};
  return {
    scope,
    template,
    params: params ? mergeValues(scope.config.params, params) : scope.config.params,
    context: {},
  };
}

export function buildLoose(path: string, scope: Scope): BuiltLoose {
  const notes: Notes = { findings: [], inputs: new Set([path]), templated: false };
  const content = scope.texts.read(path);
  const sources = content.kind === "text" ? [fileText(path, content.text)] : [];
  const scripts = analyseScripts(sources, looseNaming(scope), looseRendering(scope), notes);
  const findings =
    content.kind === "unreadable"
      ? [unreadable(path, placeIn(path, { start: 0, end: 0 }), content.cause)]
      : lineageFindings(scripts);
  return { file: { path, lineage: summarise(scripts, true) }, findings, inputs: [...notes.inputs] };
}
