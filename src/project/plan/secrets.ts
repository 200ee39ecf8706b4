import type { Project } from "../project";
import type { ProjectTable } from "../table";

const SECRET_NAME = /passw|passphrase|secret|token|credential|_(key|pass|pwd?)$|^(api)?key$/i;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^\s]+)@/;
const ENV_VALUED_KEY = /"([^"\n]{1,200})"\s*:\s*"\$\{env:(\w+)\}"/g;
/** Anything shorter would be found all over ordinary text. */
const SHORTEST_SECRET = 4;

/**
 * The values that reports must hide if a template or a command repeats them: environment variables that are named like
 * a secret or fill a key that is, and passwords in URLs. Others, such as a schema's name, stay readable.
 */
export function secretsOf(project: Project, tables: readonly ProjectTable[]): string[] {
  const configs = new Set([".tollkeeper.json", ...tables.map((table) => table.placeOf().file)]);
  const keys = [...configs].flatMap((file) => [...(project.text(file) ?? "").matchAll(ENV_VALUED_KEY)]);
  const fillSecrets = new Set(keys.filter(([, key]) => SECRET_NAME.test(key!)).map(([, , name]) => name));
  return Object.entries(project.env)
    .map(([name, value = ""]) =>
      SECRET_NAME.test(name) || fillSecrets.has(name) ? value : URL_PASSWORD.exec(value)?.[1],
    )
    .filter((secret): secret is string => secret !== undefined && secret.length >= SHORTEST_SECRET);
}
