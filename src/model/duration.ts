const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

export const DURATION_HINT = 'a number and a unit (s, m, h, d or w), such as "24h"';

/** The seconds in "90s", "15m", "24h", "7d" or "2w"; undefined for anything else. */
export function durationSeconds(text: string): number | undefined {
  const [, amount, unit] = /^(\d{1,9}(?:\.\d{1,9})?) ?([smhdw])$/i.exec(text.trim()) ?? [];
  return unit === undefined ? undefined : Number(amount) * UNIT_SECONDS[unit.toLowerCase()]!;
}
