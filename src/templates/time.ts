export const DAY_MS = 86_400_000;

export interface Time {
  readonly epochMs: number;
  /** The offset from UTC that it was written with. */
  readonly offsetMinutes: number;
}

const ISO_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)? ?(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?)?$/;

/** Reads an ISO 8601 date or time. One with no zone is UTC, where `Date` would take it as local. */
export function parseTime(text: string): Time | undefined {
  const [, day, hour = "00", minute = "00", second = "00", zoneHour = "+00", zoneMinute = "00"] =
    ISO_TIME.exec(text) ?? [];
  const epochMs = Date.parse(`${day}T${hour}:${minute}:${second}${zoneHour}:${zoneMinute}`);
  // Date rolls 30 February over into March.
  if (Number.isNaN(epochMs) || !new Date(day!).toJSON().startsWith(day!)) return undefined;
  return { epochMs, offsetMinutes: Number(zoneHour) * 60 + Number(zoneHour[0] + zoneMinute) };
}
