/** How an engine's library spells what it would otherwise read in its own way, such as `{ "\\b": "\\y" }`. */
export type Spellings = Readonly<Record<string, string>>;

const PIECE = /\\.|\[(?:\[:\w+:\]|\\.|[^\\\]])*\]|\(\?:|./gs;

export interface Regex {
  /** The letters of a leading group such as `(?i)`. */
  readonly flags: string;
  readonly source: string;
}

export function splitFlags(regex: string): Regex {
  const [prefix = "", flags = ""] = /^\(\?([a-z]+)\)/.exec(regex) ?? [];
  return { flags, source: regex.slice(prefix.length) };
}

/**
 * The regex without its flags, spelled so that it means what it does in JavaScript: `$` is the very end, `.` is no line
 * break, and `\d` is not a digit of another script.
 */
export function respelled({ flags, source }: Regex, spellings: Spellings): string {
  const all: Spellings = {
    "\\d": "[0-9]",
    "\\D": "[^0-9]",
    ...spellings,
    ...(flags.includes("m") && { $: "$" }),
    ...(flags.includes("s") && { ".": "." }),
  };
  return source.replace(PIECE, (piece) =>
    piece.startsWith("[") ? piece.replace(/(?<!-)\\d(?!-[^\]])|\\./gs, digitsInClass) : (all[piece] ?? piece),
  );
}

const digitsInClass = (escape: string): string => (escape === "\\d" ? "0-9" : escape);

/** The same with its flags, for a library that takes them as JavaScript's letters. */
export function respelledWithFlags(regex: string, spellings: Spellings): string {
  const parts = splitFlags(regex);
  return (parts.flags && `(?${parts.flags})`) + respelled(parts, spellings);
}
