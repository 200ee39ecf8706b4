import { Refusal } from "./refusal";

const DATE = /^(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d))?)?(?![\d:]).*)?$/;
/** Other ways to spell a day, which only `ds` and its kin are sure to mean as one. */
const DAY = /^(\d{4})([/.]?)(\d\d?)\2(\d\d?)$/;
/** What is left of "$YEAR-$MONTH-$DAY" when one is not set, and a month that no year has. */
const BROKEN_DAY = /^(?=[\d-]+$)(?:-.*-|.*--|\d{4}-(?:.*-|0*|1[3-9]|[2-9]\d|\d+-\d{3,}|\d{3,}-\d+)?$)/;

/** Throws a Refusal for a value that is empty, or is written as a date that the calendar does not have. */
export function refuseOddValues(pairs: Readonly<Record<string, unknown>>): void {
  for (const [key, value] of Object.entries(pairs)) {
    const text =
      typeof value === "string" ? value.trim() : value === undefined || value === null ? "" : JSON.stringify(value);
    if (text === "")
      throw new Refusal("usage", `The context's ${key} is empty. If it comes from a variable, that one is not set.`);
    if (isImpossible(text, key === "ds" || key === "ds_nodash"))
      throw new Refusal("usage", `The context's ${key} is ${text}, and there is no such date.`);
  }
}

function isImpossible(text: string, isDay: boolean): boolean {
  const spelled = isDay && (text.length === 8 || /\D/.test(text)) ? DAY.exec(text)?.toSpliced(2, 1) : undefined;
  const fields = (DATE.exec(text) ?? spelled)?.slice(1).map((field) => Number(field ?? 0));
  if (!fields) return isDay && BROKEN_DAY.test(text);
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = fields;
  // The calendar repeats after 400 years, and Date takes a year below 100 for one of the 1900s.
  const date = new Date(Date.UTC(2000 + (year % 400), month - 1, day));
  return date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day || hour > 24 || minute > 59 || second > 60;
}
