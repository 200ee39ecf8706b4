import type { Dialect } from "../dialect";
import { repairBrackets } from "./repair";
import { scan, type Scan } from "./scanner";
import type { Tokens } from "./tokens";

/** Tokens as the engine would see them: a quote that is never closed runs to the end. */
export function tokenize(text: string, dialect: Dialect): Tokens {
  return balance(scan(text, { dialect, base: 0 }));
}

/** Tokens as the author most likely means them, for text that may be half typed. */
export function tokenizeLeniently(text: string, dialect: Dialect, base = 0): Tokens {
  const first = scan(text, { dialect, base });
  if (first.quotesClosed) return balance(first);
  for (const backslashEscapes of dialect.backslashEscapes === "either" ? [true, false] : []) {
    const retry = scan(text, { dialect: { ...dialect, backslashEscapes }, base });
    if (retry.quotesClosed) return balance(retry);
  }
  return balance(scan(text, { dialect, base, quotesEndWithLine: true }));
}

function balance({ tokens, balanced }: Scan): Tokens {
  return balanced ? tokens : repairBrackets(tokens);
}
