import { DAY_MS } from "../time";
import { strftime } from "./strftime";
import { asNumber, bind, float, PythonObject, type Arguments, type Value } from "./value";

const UNIT_MS = {
  weeks: 7 * DAY_MS,
  days: DAY_MS,
  hours: 3_600_000,
  minutes: 60_000,
  seconds: 1000,
  milliseconds: 1,
};

/** Python's `timedelta`, and with months dateutil's `relativedelta`. */
export class Period extends PythonObject {
  constructor(
    readonly milliseconds: number,
    readonly months = 0,
  ) {
    super();
  }

  /** From arguments such as `days=1`. `units` are those that it takes, in their order by position. */
  static of(given: Arguments, units: readonly string[] = ["years", "months", ...Object.keys(UNIT_MS)]): Period {
    const values = bind(units, given);
    const amount = (unit: string): number => asNumber(values[units.indexOf(unit)] ?? 0);
    const milliseconds = Object.entries(UNIT_MS).reduce((sum, [unit, size]) => sum + amount(unit) * size, 0);
    return new Period(milliseconds, amount("years") * 12 + amount("months"));
  }

  times(factor: number): Period {
    return new Period(this.milliseconds * factor, this.months * factor);
  }

  member(name: string): Value | undefined {
    const days = Math.floor(this.milliseconds / DAY_MS);
    if (name === "days") return days;
    if (name === "seconds") return Math.floor((this.milliseconds - days * DAY_MS) / 1000);
    return name === "total_seconds" ? () => float(this.milliseconds / 1000) : undefined;
  }

  override operate(operator: string, left: Value, right: Value): Value | undefined {
    if (operator === "*") return this.times(asNumber(left === this ? right : left));
    if (!(right instanceof Period) || (operator !== "+" && operator !== "-")) return undefined;
    const added = right.times(operator === "+" ? 1 : -1);
    if (left === 0) return added;
    return left === this ? new Period(this.milliseconds + added.milliseconds, this.months + added.months) : undefined;
  }

  toString(): string {
    const days = Math.floor(this.milliseconds / DAY_MS);
    const clock = strftime("%-H:%M:%S", { epochMs: this.milliseconds - days * DAY_MS, offsetMinutes: 0 });
    return days === 0 ? clock : `${days} day${Math.abs(days) === 1 ? "" : "s"}, ${clock}`;
  }
}
