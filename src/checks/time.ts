import { parseTime } from "../templates/time";

export const TIME_HINT = "a date such as 2026-01-31 or 2026-01-31T09:00:00Z";

/** A moment, with every digit that it was written with. */
export interface UtcTime {
  /** Such as `2026-01-31 09:00:00.000001`. */
  readonly text: string;
  /** Since 1970, as a number in SQL. */
  readonly seconds: string;
}

/** Reads a date or time that starts with its year. One with no zone is UTC. */
export function utcTime(written: string): UtcTime | undefined {
  const padded = written.replace(/^(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)/, (_, ...[year, month, day]: string[]) =>
    [year, month!.padStart(2, "0"), day!.padStart(2, "0")].join("-"),
  );
  const [fraction = ""] = /\.\d+/.exec(padded) ?? [];
  const epochMs = parseTime(padded)?.epochMs;
  if (epochMs === undefined) return undefined;
  const whole = Math.floor(epochMs / 1000);
  return {
    text: new Date(whole * 1000).toJSON().slice(0, 19).replace("T", " ") + fraction,
    seconds: whole >= 0 ? whole + fraction : String(whole + Number(fraction)),
  };
}

/** 2026-01-31 for 20260131. */
export function compactDate(text: string): string | undefined {
  return /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1).join("-");
}
