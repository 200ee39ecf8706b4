import { Fault } from "../error";
import { checkFormatLength } from "../limits";
import { DAY_MS, type Time } from "../time";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const SHORTHANDS: Readonly<Record<string, string>> = { F: "%Y-%m-%d", T: "%H:%M:%S", R: "%H:%M", D: "%m/%d/%y" };

/** Each is given a date whose UTC fields are the wall clock's, and has a width to fill with zeros. */
const NUMBERS: Readonly<Record<string, readonly [(clock: Date) => number, number]>> = {
  Y: [(clock) => clock.getUTCFullYear(), 4],
  y: [(clock) => clock.getUTCFullYear() % 100, 2],
  m: [(clock) => clock.getUTCMonth() + 1, 2],
  d: [(clock) => clock.getUTCDate(), 2],
  H: [(clock) => clock.getUTCHours(), 2],
  I: [(clock) => clock.getUTCHours() % 12 || 12, 2],
  M: [(clock) => clock.getUTCMinutes(), 2],
  S: [(clock) => clock.getUTCSeconds(), 2],
  f: [(clock) => clock.getUTCMilliseconds() * 1000, 6],
  L: [(clock) => clock.getUTCMilliseconds(), 3],
  j: [(clock) => daysIntoYear(clock) + 1, 3],
  w: [(clock) => clock.getUTCDay(), 1],
  u: [(clock) => daysSinceMonday(clock) + 1, 1],
  U: [(clock) => Math.floor((daysIntoYear(clock) + 7 - clock.getUTCDay()) / 7), 2],
  W: [(clock) => Math.floor((daysIntoYear(clock) + 7 - daysSinceMonday(clock)) / 7), 2],
  V: [(clock) => Math.floor(daysIntoYear(thursdayOf(clock)) / 7) + 1, 2],
  G: [(clock) => thursdayOf(clock).getUTCFullYear(), 4],
};

/** Python's `strftime`. It never consults this machine's time zone, so that every machine renders the same SQL. */
export function strftime(pattern: string, time: Time): string {
  checkFormatLength(pattern);
  const clock = new Date(time.epochMs + time.offsetMinutes * 60_000);
  return pattern.replace(/%(-?)(:z|.?)/g, (field, unpadded: string, code: string) => {
    const [read, width] = NUMBERS[code] ?? [];
    if (read) return String(read(clock)).padStart(unpadded ? 0 : width!, "0");
    const text = SHORTHANDS[code] ? strftime(SHORTHANDS[code], time) : wordOf(code, clock, time);
    if (text === undefined) throw new Fault(`${field} is not a field of a date format.`);
    return text;
  });
}

function wordOf(code: string, clock: Date, { epochMs, offsetMinutes }: Time): string | undefined {
  const [month, weekday] = [MONTHS[clock.getUTCMonth()]!, WEEKDAYS[clock.getUTCDay()]!];
  const offset = (offsetMinutes < 0 ? "-" : "+") + new Date(Math.abs(offsetMinutes) * 60_000).toJSON().slice(11, 16);
  return {
    B: month,
    b: month.slice(0, 3),
    A: weekday,
    a: weekday.slice(0, 3),
    p: clock.getUTCHours() < 12 ? "AM" : "PM",
    s: String(Math.floor(epochMs / 1000)),
    z: offset.replace(":", ""),
    ":z": offset,
    Z: offsetMinutes === 0 ? "UTC" : offset,
    "%": "%",
  }[code];
}

const daysSinceMonday = (clock: Date): number => (clock.getUTCDay() + 6) % 7;

const daysIntoYear = (clock: Date): number => Math.floor((+clock - Date.UTC(clock.getUTCFullYear(), 0)) / DAY_MS);

/** An ISO week belongs to the year that its Thursday is in. */
const thursdayOf = (clock: Date): Date => new Date(+clock + (3 - daysSinceMonday(clock)) * DAY_MS);

/** Python's `strptime`, for the numeric fields: a year, month, day, hour, minute and second. */
export function strptime(text: string, pattern: string): number[] {
  checkFormatLength(pattern);
  const codes = ["%Y", "%m", "%d", "%H", "%M", "%S"];
  const fields = [1900, 1, 1, 0, 0, 0];
  const mismatch = new Fault(`"${text.slice(0, 40)}" does not match the format "${pattern.slice(0, 40)}".`);
  let rest = text;
  for (const piece of pattern.split(/(%.)/)) {
    const field = codes.indexOf(piece === "%y" ? "%Y" : piece);
    if (field < 0 && piece.startsWith("%")) throw new Fault(`Reading ${piece} from a date is not supported.`);
    const found = field < 0 ? piece : (piece === "%Y" ? /^\d{4}/ : /^\d\d?/).exec(rest)?.[0];
    if (found === undefined || !rest.startsWith(found)) throw mismatch;
    if (field >= 0) fields[field] = Number(found) + (piece === "%y" ? (Number(found) < 69 ? 2000 : 1900) : 0);
    rest = rest.slice(found.length);
  }
  if (rest !== "") throw mismatch;
  return fields;
}

/** Pendulum's tokens, as in `logical_date.format("YYYY-MM-DD")`. Of two that start alike, the longer is first. */
const PENDULUM_TOKENS: Readonly<Record<string, string>> = {
  ...{ YYYY: "%Y", YY: "%y", MMMM: "%B", MMM: "%b", MM: "%m", M: "%-m", DDDD: "%j", DD: "%d", D: "%-d" },
  ...{ dddd: "%A", ddd: "%a", HH: "%H", H: "%-H", hh: "%I", h: "%-I", mm: "%M", m: "%-M", ss: "%S", s: "%-S" },
  ...{ SSSSSS: "%f", SSS: "%L", A: "%p", ZZ: "%z", Z: "%:z", X: "%s", "%": "%%" },
};
const PENDULUM_TOKEN = new RegExp(`\\[[^[\\]]*\\]|${Object.keys(PENDULUM_TOKENS).join("|")}`, "g");

export function fromPendulum(pattern: string): string {
  checkFormatLength(pattern);
  return pattern.replace(PENDULUM_TOKEN, (token) => PENDULUM_TOKENS[token] ?? token.slice(1, -1));
}
