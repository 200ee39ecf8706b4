import { isSecretOption } from "./settings";
import type { ConnectionSettings } from "../model/connection";

/** A shorter secret is hidden only where it stands alone, or it would riddle every word of a message. */
const DISTINCTIVE_LENGTH = 4;

export function secretsOf({ password, options = {} }: ConnectionSettings): string[] {
  const names = Object.keys(options).filter(isSecretOption);
  return [password, ...names.map((name) => options[name])].filter((secret): secret is string => !!secret);
}

/** Hides each secret, also as a URL or JSON would spell it. */
export function redact(text: string, secrets: readonly string[]): string {
  const spellings = secrets.flatMap((secret) => [
    secret,
    encodeURIComponent(Buffer.from(secret).toString()),
    JSON.stringify(secret).slice(1, -1),
  ]);
  if (spellings.length === 0) return text;
  const patterns = spellings.sort((one, other) => other.length - one.length).map(patternOf);
  return text.replace(new RegExp(patterns.join("|"), "g"), "***");
}

function patternOf(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return secret.length < DISTINCTIVE_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal;
}
