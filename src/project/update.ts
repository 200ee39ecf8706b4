import { posix } from "node:path";
import type { Steps } from "../config/steps";
import { buildTable, type Built } from "./entries/build";
import { buildLoose, type BuiltLoose } from "./entries/loose-file";
import { CONFIG_FILE, ENV_FILE, isSidecar, stemOf, type FileContent } from "./files";
import type { Slot } from "./graph/catalog";
import { applyEdits, fitsSlot, type Edits } from "./graph/edit";
import { findingsOf } from "./graph/links";
import type { Change } from "./project";
import { sidecarEntry, takeSnapshot, type Inputs, type Snapshot } from "./snapshot";

export interface Updated {
  readonly snapshot: Snapshot;
  readonly change: Change;
}

/** Rebuilds what the changed files feed, or everything when they change which entries or files there are. */
export function* update(
  texts: ReadonlyMap<string, string | undefined>,
  inputs: Inputs,
  snapshot: Snapshot,
): Steps<Updated> {
  const changed: string[] = [];
  let startOver = false;
  for (const [path, text] of texts) {
    const effect = take(path, text, inputs, snapshot);
    if (effect !== "none") changed.push(path);
    startOver ||= effect === "everything";
    yield;
  }
  const edits = startOver ? undefined : yield* rebuild(changed, inputs, snapshot);
  if (edits) {
    const { files, graph } = yield* applyEdits(snapshot.graph, edits);
    return { snapshot, change: { files: [...new Set([...changed, ...files])], graph } };
  }
  const fresh = yield* takeSnapshot(inputs, snapshot);
  const files = new Set([...changed, ...inputs.texts.edited()]);
  for (const one of [snapshot, fresh]) yield* addFilesWithFindings(one, files);
  return { snapshot: fresh, change: { files: [...files], graph: true } };
}

/** Stores a file's text, and says how far that reaches. */
function take(
  path: string,
  text: string | undefined,
  { files, texts }: Inputs,
  snapshot: Snapshot,
): "none" | "file" | "everything" {
  const before = texts.wasRead(path) ? texts.read(path) : undefined;
  texts.set(path, text);
  if (before && isSame(before, texts.read(path))) return "none";
  const { config } = snapshot.scope;
  if (path === CONFIG_FILE || path === ENV_FILE) return "everything";
  if ([CONFIG_FILE, ".gitignore"].includes(posix.basename(path))) return text === undefined ? "everything" : "none";

  const isSelected = files.omission(path, config) === undefined;
  const wasThere = before !== undefined && before.kind !== "missing";
  if (isSelected && wasThere !== (texts.read(path).kind !== "missing")) {
    if (isSidecar(path) || texts.wasRead(`${stemOf(path)}.tollkeeper.json`)) return "everything";
  }
  if (before || isSelected || text !== undefined) return "file";
  const hadFiles = texts.forgetFolder(path);
  const mayHaveFiles =
    files.isFolder(path) && [undefined, "not-included"].includes(files.omission(`${path}/-.sql`, config));
  return hadFiles || mayHaveFiles ? "everything" : "none";
}

function isSame(one: FileContent, other: FileContent): boolean {
  return one.kind === "text" && other.kind === "text"
    ? one.text === other.text
    : one.kind === "missing" && other.kind === "missing";
}

/** Undefined when an entry now stands otherwise to the rest, as after a change of its name. */
function* rebuild(
  paths: readonly string[],
  { files, texts }: Inputs,
  { graph, scope }: Snapshot,
): Steps<Edits | undefined> {
  const entries = new Map<Slot, Built>();
  for (const slot of new Set(paths.flatMap((path) => graph.slotsUsing.get(path)))) {
    const { entry } = slot.built;
    const isEdited = paths.includes(entry.file.path);
    const built = buildTable(isEdited ? yield* sidecarEntry(entry.file.path, texts) : entry, scope);
    if (!fitsSlot(slot, built) || built.inputs.join("\n") !== slot.built.inputs.join("\n")) return undefined;
    yield void entries.set(slot, built);
  }
  const loose = new Map<string, BuiltLoose | undefined>();
  const isNew = (path: string): boolean =>
    !isSidecar(path) && graph.slotsUsing.get(path).length === 0 && files.omission(path, scope.config) === undefined;
  const users = paths.flatMap((path) => graph.looseUsing.get(path).map(({ file }) => file.path));
  for (const path of new Set([...users, ...paths.filter(isNew)])) {
    const exists = texts.read(path).kind !== "missing";
    if (exists || graph.loose.has(path)) loose.set(path, exists ? buildLoose(path, scope) : undefined);
    yield;
  }
  return { entries, loose };
}

function* addFilesWithFindings({ graph, findings }: Snapshot, files: Set<string>): Steps {
  for (const { file } of findings) files.add(file);
  for (const slot of graph.slots) yield findingsOf(graph, slot).forEach(({ file }) => files.add(file));
}
