import type { Dialect } from "../dialect";
import { stringInside } from "./quotes";
import type { TokenRange, Tokens } from "./tokens";

/* A script may change how its own quotes are read. The engines' clients follow that, and so must we. */

type Settings = ReadonlyMap<string, string>;

const SQL_MODE = "sql_mode";
const CONFORMING = "standard_conforming_strings";
/** What `SET LOCAL` has made of it, until the transaction ends. */
const LOCAL = "local";
const NO_SETTINGS: Settings = new Map();

const ANSI_QUOTES = /\b(ANSI_QUOTES|ANSI|DB2|MAXDB|MSSQL|ORACLE|POSTGRESQL)\b/;
const SESSION_MODE = /^(@@(SESSION\.|LOCAL\.)?|SESSION |LOCAL )?`?SQL_MODE`?$/;
const SETS_CONFORMING =
  /^(?:SET (?:SESSION |(LOCAL) )?"?STANDARD_CONFORMING_STRINGS"? (?:=|TO) '?(\w+)|SELECT (?:PG_CATALOG \. )?SET_CONFIG \( 'STANDARD_CONFORMING_STRINGS' , '(\w+)' , (TRUE)?)/;

/** The dialect of what follows this statement. It is the same object unless the statement concerns quoting. */
export function quotingAfter(tokens: Tokens, statement: TokenRange, dialect: Dialect): Dialect {
  const before = dialect.settings ?? NO_SETTINGS;
  const isMode = dialect.quotingSetting === SQL_MODE;
  const settings = (isMode ? afterSetMode : afterSetConforming)(tokens, statement, before);
  if (settings === before) return dialect;
  const mode = settings.get(SQL_MODE) ?? "";
  const backslashEscapes = isMode
    ? !mode.includes("NO_BACKSLASH_ESCAPES")
    : /^(OFF?|F|FALSE|N|NO|0)$/.test(settings.get(LOCAL) ?? settings.get(CONFORMING) ?? "");
  const nameQuotes = isMode ? (ANSI_QUOTES.test(mode) ? '`"' : "`") : dialect.nameQuotes;
  return { ...dialect, settings, backslashEscapes, nameQuotes };
}

function afterSetConforming(tokens: Tokens, { from, to }: TokenRange, settings: Settings): Settings {
  if (to - from > 12) return settings;
  const isSet = tokens.at(from) === "SET" || tokens.at(from) === "SELECT";
  if (!isSet && settings.size === 0) return settings;
  const words = Array.from({ length: to - from }, (_, index) => tokens.upper(from + index)).join(" ");
  if (/^(RESET|DISCARD) (ALL|STANDARD_CONFORMING_STRINGS)$/.test(words)) return NO_SETTINGS;
  if (/^(COMMIT|END|ABORT|ROLLBACK)\b(?!.* TO )/.test(words))
    return new Map([...settings].filter(([name]) => name !== LOCAL));
  const [, setLocal, set, configured, configuredLocal] = SETS_CONFORMING.exec(words) ?? [];
  const value = set ?? configured;
  if (value === undefined) return settings;
  return (setLocal ?? configuredLocal) ? new Map(settings).set(LOCAL, value) : new Map([[CONFORMING, value]]);
}

function afterSetMode(tokens: Tokens, { from, to }: TokenRange, before: Settings): Settings {
  if (tokens.at(from) !== "SET" || tokens.upper(from + 1) === "STATEMENT") return before;
  let settings = before;
  for (const assignment of listed(tokens, { from: from + 1, to })) {
    let equals = assignment.from;
    while (equals < assignment.to && tokens.at(equals) !== "=" && tokens.at(equals) !== "=>") equals++;
    const name = variableName(tokens, { from: assignment.from, to: equals });
    const value = { from: equals + 1, to: assignment.to };
    const savesMode = settings.has(name) || /sql_mode|ansi|no_backslash/i.test(tokens.source(value.from, value.to));
    if (name === SQL_MODE || savesMode) settings = new Map(settings).set(name, modesOf(tokens, value, before));
  }
  return settings;
}

function variableName(tokens: Tokens, { from, to }: TokenRange): string {
  const name = tokens.source(from, to).toUpperCase().replace(/\s+/g, " ");
  return SESSION_MODE.test(name) ? SQL_MODE : name;
}

/** The modes in a value such as `CONCAT(@@sql_mode, ',ANSI_QUOTES')`. What is not known is taken to hold none. */
function modesOf(tokens: Tokens, { from, to }: TokenRange, settings: Settings, depth = 0): string {
  if (to <= from || depth > 50) return "";
  if (tokens.at(from) === "SELECT") from++;
  if (tokens.at(to - 1) === ")" && tokens.partner(to - 1) >= from) {
    const open = tokens.partner(to - 1);
    const given = listed(tokens, { from: open + 1, to: to - 1 }).map((one) =>
      modesOf(tokens, one, settings, depth + 1),
    );
    const [modes = "", removed = "", added = ""] = given;
    const removes = /^(REPLACE|LIST_DROP)$/.test(tokens.upper(open - 1));
    const kept = removes ? modes.replaceAll(removed.replaceAll(",", ""), added) : given.join();
    return [...new Set(kept.split(",").filter(Boolean))].join();
  }
  if (tokens.at(from) === "variable") return settings.get(variableName(tokens, { from, to })) ?? "";
  return tokens.at(from) === "string" ? stringInside(tokens.upper(from)).text : tokens.upper(from);
}

/** The items between a range's own commas. */
function listed(tokens: Tokens, { from, to }: TokenRange): TokenRange[] {
  const items: TokenRange[] = [];
  for (let index = from; index < to; index = tokens.after(index)) {
    if (tokens.at(index) !== ",") continue;
    items.push({ from, to: index });
    from = index + 1;
  }
  return [...items, { from, to }];
}
