import { nearestKeyword } from "../config/suggest";
import { Refusal } from "../model/refusal";

/* JavaScript has no compiler to catch `dry_run` for `dryRun`, and an option that is ignored runs what was not meant to. */

/** Every key of a type of options. The compiler holds such a list complete. */
export type OptionNames<Options> = Readonly<Record<keyof Options, true>>;

export const NO_OPTIONS = {};

/** Throws a Refusal that names the first option which `taker` does not have. */
export function refuseUnknown(taker: string, options: object | undefined, known: object): void {
  if (options === undefined) return;
  if (typeof options !== "object" || Array.isArray(options))
    throw new Refusal("usage", `${taker} takes its options as an object.`);
  const unknown = Object.keys(options ?? {}).find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return;
  const names = Object.keys(known);
  const meant = nearestKeyword(unknown, names);
  const hint = meant ? `Did you mean "${meant}"?` : `It takes ${names.join(", ") || "none"}.`;
  throw new Refusal("usage", `${taker} has no option "${unknown}". ${hint}`);
}

/** For a constructor. A class that extends ours may pass on options of its own, so there only a misspelling is refused. */
export function refuseUnknownOf(
  own: { name: string },
  made: { name: string },
  options: object | undefined,
  known: object,
): void {
  if (made === own) return refuseUnknown(own.name, options, known);
  const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  const respelled = Object.entries(options ?? {}).filter(([name]) =>
    Object.keys(known).map(plain).includes(plain(name)),
  );
  refuseUnknown(made.name, Object.fromEntries(respelled), known);
}
