import { spanContains } from "../../model/text";
import { CONFIG_FILE, isSidecar } from "../../project/files";
import type { Project } from "../../project/project";
import type { ProjectTable } from "../../project/table";
import type { Cursor } from "../scripts";

export function isConfig(file: string): boolean {
  return file === CONFIG_FILE || isSidecar(file);
}

/** The entries that are written in this config or sidecar, in order. */
export function entriesIn(project: Project, file: string): ProjectTable[] {
  return project.tablesOf(file).filter((table) => table.placeOf().file === file);
}

export function entryAt(project: Project, { file, offset }: Cursor): ProjectTable | undefined {
  return project.tablesOf(file).find((table) => {
    const place = table.placeOf();
    return place.file === file && spanContains(place.span, offset);
  });
}
