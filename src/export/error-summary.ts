/** Words in which engines and commands say what kind of fault it was. */
const PLAIN_WORDS = new Set(
  `a access add after aggregate already ambiguous an and answer appear are argument array at be because been big bigint
  boolean but by can't cancelled canceling cannot cast cell character check child clause closed code column columns
  command connect connection constraint conversion convert could data database datatype date datetime deadlock decimal
  default delete denied detected did disk division do does doesn't domain double duplicate due ended entry error
  exceeded exclusion exist exists exited expression failed fails field file for foreign format found from full function
  give group has have identifier in incomplete incorrect index input insert integer interval invalid is it json key
  large lock locked long lost malformed many mismatch missing more must name named near new no not not-null null number
  numeric object of on one only operator or out overflow parent parse permission policy precision query range
  read-only readonly recognized reference refused relation resolved returned row row-level rows schema security server
  smallint sql started statement string subquery such supplied syntax table terminated text than the time timed timeout
  timestamp to too transaction truncated type unexpectedly unique unknown unrecognized update used uuid value values
  varying view violates violation wait was were with write you your zero`.split(/\s+/),
);

/** What follows one of these is a name, if it is quoted or comes after a colon. */
const BEFORE_NAME =
  /(?:\b(?:table|column|relation|constraint|view|schema|database|function|index|for key|connect to) |^.*\b(?:such \w+|constraint failed): )$/i;
const QUOTED_NAME = /^["'`][\w$. -]+["'`]$/;
const ERROR_CLASS = /^\[[A-Z]+_[A-Z_.]+\]/;
/** How errors of our own start, with a number or a program's name. */
const OWN =
  /^(?:\S+ (?:exited with code \d+(?:, but reported an error)?|was ended by SIG\w+)|timed out after [\d.]+ s)/;

/**
 * The start of an error, as far as it surely quotes no row. An engine may put a row's text anywhere, quoted or not,
 * and a trigger may say anything, so this keeps what it knows and does not try to find the rest.
 */
export function withoutRows(error: string): string {
  const [line = ""] = error.split("\n", 1);
  let kept = (OWN.exec(line) ?? ERROR_CLASS.exec(line))?.[0] ?? "";
  for (const [token] of line.slice(kept.length).matchAll(/\s+|["'`][^"'`]*["'`]|[\w$](?:[\w$.'-]*\w)?|./g)) {
    const isName = BEFORE_NAME.test(kept) && (QUOTED_NAME.test(token) || kept.endsWith(": "));
    const isPlain = PLAIN_WORDS.has(token.toLowerCase()) && !kept.endsWith(": ");
    if (!isName && !isPlain && !/^[\s:,.]+$/.test(token)) break;
    kept += token;
  }
  return kept === error ? error : `${kept.trimEnd()} … (the run's log has the whole error)`.trimStart();
}
