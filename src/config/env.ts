import { Refusal } from "../model/refusal";

export type Env = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\{env:([^}]*)\}/g;

export function hasReference(text: string): boolean {
  return text.includes("${env:");
}

export function referencesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map((match) => match[1]!);
}

/** Fills in each `${env:NAME}` that is set, and leaves the rest as written. */
export function fillKnown(text: string, env: Env): string {
  return text.replace(REFERENCE, (reference, name: string) => valueOf(name, env) ?? reference);
}

export function firstUnset(text: string, env: Env): string | undefined {
  return referencesIn(text).find((name) => valueOf(name, env) === undefined);
}

/** `user` names what needs the value, such as `The connection "warehouse"`. */
export function fill(text: string, env: Env, user: string): string {
  const unset = firstUnset(text, env);
  if (unset === undefined) return fillKnown(text, env);
  throw new Refusal("project", `${user} needs the variable ${unset}. Set it in the environment or in .env.`);
}

function valueOf(name: string, env: Env): string | undefined {
  return Object.hasOwn(env, name) ? env[name] : undefined;
}
