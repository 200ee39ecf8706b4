import type { Steps } from "../config/steps";
import type { LooseFile, Project, ScriptAnalysis } from "../project/project";
import type { Lineage, ProjectTable } from "../project/table";
import { checkScripts } from "./scripts";
import { identityOf, type NamedTable } from "./tables";

/** An entry, or a file that has none. */
export type User = ProjectTable | LooseFile;

export function isEntry(user: User): user is ProjectTable {
  return "settings" in user;
}

/** Those whose SQL reads the table. Nothing is parsed. */
export function readersOf(project: Project, table: NamedTable): User[] {
  return usersWith(project, table, ({ sources }) => sources);
}

function usersWith(project: Project, table: NamedTable, uses: (lineage: Lineage) => Lineage["sources"]): User[] {
  const identity = identityOf(project, table);
  const lastPart = table.name.parts.at(-1)?.text.toLowerCase();
  return [...project.tables(), ...project.looseFiles()].filter((user) =>
    uses(user.lineage).some((use) => {
      if (use.key === identity) return true;
      const mayBeIt = use.name.parts.at(-1)?.text.toLowerCase() === lastPart;
      return (
        mayBeIt && identityOf(project, { ...use, naming: isEntry(user) ? user.naming : project.naming }) === identity
      );
    }),
  );
}

export function scriptsOfUser(project: Project, user: User): readonly ScriptAnalysis[] {
  return isEntry(user) ? project.analyseTable(user) : project.analyse(user.path);
}

/** Parses each script that may name the table, checks included, and hands it to `visit`. */
export function* visitScriptsNaming(
  project: Project,
  table: NamedTable,
  visit: (script: ScriptAnalysis) => void,
): Steps {
  for (const user of usersWith(project, table, ({ sources, sinks, dropped }) => [...sources, ...sinks, ...dropped])) {
    scriptsOfUser(project, user).forEach(visit);
    yield;
  }
  const identity = identityOf(project, table);
  const word = table.name.parts.at(-1)?.text.toLowerCase() ?? "";
  for (const entry of project.tables()) {
    checkScripts(project, entry, ({ text }) => entry.key === identity || text.toLowerCase().includes(word)).forEach(
      visit,
    );
    yield;
  }
}
