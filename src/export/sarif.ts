import type { Severity } from "../model/problem";
import type { Project } from "../project/project";

const LEVELS: Readonly<Record<Severity, string>> = { error: "error", warning: "warning", info: "note" };

/** The project's problems as a SARIF 2.1.0 log. `rootUri` is the project's folder, which the paths start from. */
export function toSarif(project: Project, rootUri: string): object {
  const problems = project.problems();
  const codes = [...new Set(problems.map(({ code }) => code))].sort();
  const results = problems.map(({ code, severity, message, file, span }) => {
    const start = project.position({ file, span });
    const end = project.position({ file, span: { start: span.end, end: span.end } });
    const physicalLocation = {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "PROJECTROOT" },
      region: { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column },
    };
    return {
      ruleId: code,
      ruleIndex: codes.indexOf(code),
      level: LEVELS[severity],
      // A viewer would take `[text](target)` for a link.
      message: { text: message.replaceAll("](", "\\](") },
      locations: [{ physicalLocation }],
    };
  });
  const run = {
    tool: { driver: { name: "Tollkeeper", version: PACKAGE_VERSION, rules: codes.map((id) => ({ id })) } },
    originalUriBaseIds: { PROJECTROOT: { uri: rootUri.replace(/\/?$/, "/") } },
    columnKind: "utf16CodeUnits",
    results,
  };
  return { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
}
