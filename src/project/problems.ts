import type { Finding } from "../config/finding";
import { DEFAULT_SEVERITIES, type Problem, type ProblemCode, type Severity } from "../model/problem";
import { buildLoose, type BuiltLoose } from "./entries/loose-file";
import { CONFIG_FILE, isSidecar } from "./files";
import type { Slot } from "./graph/catalog";
import { findingsOf } from "./graph/links";
import { secretsOf } from "./secrets";
import type { Snapshot } from "./snapshot";

export function severityOf({ scope }: Snapshot, code: ProblemCode): Severity | "off" {
  return scope.config.severities[code] ?? DEFAULT_SEVERITIES[code];
}

export function allProblems(snapshot: Snapshot): Problem[] {
  const { findings, graph } = snapshot;
  const ofTables = problemsOfSlots(snapshot, graph.slots);
  return inOrder([...rated(snapshot, findings), ...ofTables, ...unreadableFiles([...graph.loose.values()], ofTables)]);
}

export function problemsIn(snapshot: Snapshot, path: string): Problem[] {
  const { graph } = snapshot;
  if (graph.loose.get(path)?.file.unreadable) return allProblems(snapshot).filter(({ file }) => file === path);
  const slots = path === CONFIG_FILE ? graph.slots : graph.slotsUsing.get(path);
  const general = rated(
    snapshot,
    slots.length > 0 ? snapshot.findings : [...snapshot.findings, ...looseFindings(snapshot, path)],
  );
  return inOrder([...general, ...problemsOfSlots(snapshot, slots)].filter(({ file }) => file === path));
}

/** `own` takes the place of what the table's entry has without a run's variables. */
export function problemsOf(snapshot: Snapshot, slot: Slot, own?: readonly Finding[]): Problem[] {
  const { findings, graph } = snapshot;
  const itself = own ? rated(snapshot, own, slot.built.table.name) : problemsOfSlots(snapshot, [slot]);
  return inOrder([...rated(snapshot, findings), ...itself, ...problemsOfSlots(snapshot, graph.duplicates.get(slot))]);
}

function problemsOfSlots(snapshot: Snapshot, slots: readonly Slot[]): Problem[] {
  const { graph, scope } = snapshot;
  if (scope.config.unparsed) return [];
  return slots.flatMap((slot) =>
    rated(snapshot, findingsOf(graph, slot), (graph.originals.get(slot) ?? slot).built.table.name),
  );
}

/** A file that no table is known to depend on must stop no run, so it is only a warning. */
function unreadableFiles(loose: readonly BuiltLoose[], ofTables: readonly Problem[]): Problem[] {
  const reported = new Set(ofTables.map(({ file }) => file));
  return loose.flatMap(({ file: { path, unreadable } }): Problem[] => {
    if (!unreadable || reported.has(path)) return [];
    const message = `${unreadable.message} If it defines no view that a table reads, add it to "exclude".`;
    return [{ ...unreadable, severity: "warning", message }];
  });
}

/** A file that the config leaves out has its problems too, once the editor shows it. */
function looseFindings({ graph, scope }: Snapshot, path: string): readonly Finding[] {
  const known = graph.loose.get(path);
  if (known) return known.findings;
  const isConfig = path.endsWith(CONFIG_FILE) || isSidecar(path) || /(^|\/)\.(env|gitignore)$/.test(path);
  return isConfig || !scope.texts.isEdited(path) ? [] : buildLoose(path, scope).findings;
}

function rated(snapshot: Snapshot, findings: readonly Finding[], table?: string): Problem[] {
  const problems: Problem[] = [];
  for (const { code, file, span, message } of findings) {
    const severity = severityOf(snapshot, code);
    if (severity !== "off")
      problems.push({ code, severity, file, span, message: secretsOf(snapshot).mask(message), table });
  }
  return problems;
}

/** A fault in a file or a default that many tables share is listed once. */
function inOrder(problems: Problem[]): Problem[] {
  return problems.sort(compare).filter((problem, index) => index === 0 || compare(problems[index - 1]!, problem) !== 0);
}

function compare(one: Problem, other: Problem): number {
  const order = (a: string, b: string): number => (a === b ? 0 : a < b ? -1 : 1);
  return (
    order(one.file, other.file) ||
    one.span.start - other.span.start ||
    order(one.code, other.code) ||
    order(one.message, other.message)
  );
}
