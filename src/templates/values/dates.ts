import { Fault } from "../error";
import { DAY_MS, parseTime, type Time } from "../time";
import { Period } from "./period";
import { fromPendulum, strftime, strptime } from "./strftime";
import { asNumber, asText, float, PythonObject, withParameters } from "./value";
import type { Value } from "./value";

const MINUTE_MS = 60_000;
const STEPS_PER_ZONE = 400;
const FIELDS = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

/** Airflow's names for a time as text. They are both variables and filters. */
export const DATE_FORMATS: Readonly<Record<string, (time: DateTime) => string>> = {
  ds: (time) => time.format("%Y-%m-%d"),
  ds_nodash: (time) => time.format("%Y%m%d"),
  ts: (time) => time.iso("T"),
  ts_nodash: (time) => time.format("%Y%m%dT%H%M%S"),
  ts_nodash_with_tz: (time) => time.iso("T").replace(/[-:](?!\d\d:\d\d$)/g, ""),
};

/** `naive` has no zone, and `date` no clock either. */
type Precision = "zoned" | "naive" | "date";

/** Python's `datetime` and `date`, with the methods that Airflow's Pendulum adds. */
export class DateTime extends PythonObject {
  constructor(
    readonly time: Time,
    readonly precision: Precision = "zoned",
  ) {
    super();
    if (!(Math.abs(new Date(time.epochMs).getUTCFullYear() - 5000) < 5000)) {
      throw new Fault("The date is not between the years 1 and 9999.");
    }
  }

  /** From a year, month, day, hour, minute, second and microsecond. */
  static of(fields: readonly number[], precision: Precision, offsetMinutes = 0): DateTime {
    const [year = 1900, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0] = fields;
    const epochMs =
      Date.UTC(year, month - 1, day, hour, minute, second, microsecond / 1000) - offsetMinutes * MINUTE_MS;
    const made = new DateTime({ epochMs, offsetMinutes }, precision);
    const real = made.fields();
    if (fields.slice(0, 6).some((field, index) => field !== real[index])) throw new Fault("There is no such date.");
    return made;
  }

  format(pattern: string): string {
    return strftime(pattern, this.time);
  }

  iso(separator: string): string {
    if (this.precision === "date") return this.format("%Y-%m-%d");
    const rest = `${this.time.epochMs % 1000 === 0 ? "" : ".%f"}${this.precision === "zoned" ? "%:z" : ""}`;
    return this.format("%Y-%m-%d") + separator + this.format(`%H:%M:%S${rest}`);
  }

  /** A month after 31 January is the last of February. */
  plus({ milliseconds, months }: Period): DateTime {
    const [year = 0, month = 1, day = 1] = this.fields();
    const lastDay = new Date(Date.UTC(year, month + months, 0)).getUTCDate();
    const monthShift = Date.UTC(year, month - 1 + months, Math.min(day, lastDay)) - Date.UTC(year, month - 1, day);
    const shift = this.precision === "date" ? Math.floor(milliseconds / DAY_MS) * DAY_MS : milliseconds;
    return new DateTime({ ...this.time, epochMs: this.time.epochMs + monthShift + shift }, this.precision);
  }

  member(name: string): Value | undefined {
    if (FIELDS.includes(name)) return this.fields()[FIELDS.indexOf(name)];
    const inZone = withParameters(["tz"], ([zone], budget) => {
      budget.spend(STEPS_PER_ZONE);
      return this.inZone(asText(zone));
    });
    const methods: Record<string, Value> = {
      strftime: withParameters(["format"], ([pattern]) => this.format(asText(pattern))),
      format: withParameters(["fmt"], ([pattern]) => this.format(fromPendulum(asText(pattern)))),
      isoformat: withParameters(["sep"], ([separator = "T"]) => this.iso(asText(separator))),
      to_date_string: () => this.format("%Y-%m-%d"),
      to_datetime_string: () => this.format("%Y-%m-%d %H:%M:%S"),
      to_iso8601_string: () => this.iso("T").replace(/\+00:00$/, "Z"),
      date: () => DateTime.of(this.fields().slice(0, 3), "date"),
      timestamp: () => float(this.time.epochMs / 1000),
      int_timestamp: Math.floor(this.time.epochMs / 1000),
      weekday: () => Number(this.format("%u")) - 1,
      isoweekday: () => Number(this.format("%u")),
      quarter: Math.ceil(this.fields()[1]! / 3),
      add: (given) => this.plus(Period.of(given)),
      subtract: (given) => this.plus(Period.of(given).times(-1)),
      replace: withParameters(FIELDS, (values) =>
        this.with(this.fields().map((old, at) => asNumber(values[at] ?? old))),
      ),
      start_of: withParameters(["unit"], ([unit]) => this.startOf(asText(unit))),
      end_of: withParameters(["unit"], ([unit]) => this.endOf(asText(unit))),
      in_timezone: inZone,
      in_tz: inZone,
    };
    return Object.hasOwn(methods, name) ? methods[name] : undefined;
  }

  override operate(operator: string, left: Value, right: Value): Value | undefined {
    if (left !== this) return left instanceof Period && operator === "+" ? this.plus(left) : undefined;
    if (right instanceof Period && "+-".includes(operator)) return this.plus(right.times(operator === "+" ? 1 : -1));
    if (!(right instanceof DateTime)) return undefined;
    const gap = this.time.epochMs - right.time.epochMs;
    const results = { "<": gap < 0, "<=": gap <= 0, ">": gap > 0, ">=": gap >= 0, "==": gap === 0, "!=": gap !== 0 };
    return operator === "-" ? new Period(gap) : new Map(Object.entries(results)).get(operator);
  }

  toString(): string {
    return this.iso(" ");
  }

  private fields(): number[] {
    const clock = new Date(this.time.epochMs + this.time.offsetMinutes * MINUTE_MS);
    const day = [clock.getUTCFullYear(), clock.getUTCMonth() + 1, clock.getUTCDate()];
    return [
      ...day,
      clock.getUTCHours(),
      clock.getUTCMinutes(),
      clock.getUTCSeconds(),
      clock.getUTCMilliseconds() * 1000,
    ];
  }

  private with(fields: readonly number[]): DateTime {
    return DateTime.of(fields, this.precision, this.time.offsetMinutes);
  }

  private startOf(unit: string): DateTime {
    if (unit === "week") return this.startOf("day").plus(new Period((1 - Number(this.format("%u"))) * DAY_MS));
    if (!FIELDS.includes(unit)) throw new Fault(`There is no unit of time "${unit}".`);
    return this.with(this.fields().slice(0, FIELDS.indexOf(unit) + 1));
  }

  private endOf(unit: string): DateTime {
    const start = this.startOf(unit);
    return start.plus(Period.of({ positional: [], named: new Map([[`${unit}s`, 1]]) })).plus(new Period(-1));
  }

  private inZone(timeZone: string): DateTime {
    try {
      const text = new Date(this.time.epochMs).toLocaleString("en-US", { timeZone, timeZoneName: "longOffset" });
      const { offsetMinutes } = parseTime(`2000-01-01T00:00${text.split("GMT")[1]}`)!;
      return new DateTime({ ...this.time, offsetMinutes });
    } catch {
      throw new Fault(`There is no time zone "${timeZone}".`);
    }
  }
}

export function dateTimeOf(value: Value | undefined): DateTime {
  if (value instanceof DateTime) return value;
  const time = parseTime(asText(value));
  if (!time) throw new Fault(`"${asText(value).slice(0, 40)}" is not a date such as 2026-02-01.`);
  return new DateTime(time);
}

export function parseDateTime(text: string, pattern: string): DateTime {
  return DateTime.of(strptime(text, pattern), "naive");
}
