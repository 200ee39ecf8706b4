import { Refusal } from "../../model/refusal";

const PRESETS = ["@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly"];

/** Cron's five fields. `words` are month and day names, and Airflow's "last" and "nth" forms. */
const FIELDS = [
  { name: "minute", least: 0, most: 59 },
  { name: "hour", least: 0, most: 23 },
  { name: "day of the month", least: 1, most: 31, words: /^(l|\?)$/i },
  { name: "month", least: 1, most: 12, words: /^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$/i },
  { name: "day of the week", least: 0, most: 7, words: /^((sun|mon|tue|wed|thu|fri|sat|[0-7])(#[1-5])?|l[0-7]|\?)$/i },
];

/** A preset or a cron expression, and undefined for `none`. A mistake is better found now than on Airflow's import. */
export function parseSchedule(written: string): string | undefined {
  const schedule = written.trim().replace(/\s+/g, " ");
  const word = schedule.toLowerCase();
  if (word === "none") return undefined;
  if (PRESETS.includes(word)) return word;

  const parts = schedule.split(" ");
  if (parts.length !== FIELDS.length) {
    const forms = `a cron expression of five fields, ${PRESETS.join(", ")} or none`;
    throw new Refusal("usage", `The schedule "${schedule}" must be ${forms}.`);
  }
  const wrong = FIELDS.find((field, index) => !parts[index]!.split(",").every((item) => fits(item, field)));
  if (wrong) throw new Refusal("usage", `The schedule "${schedule}" has no valid ${wrong.name}.`);
  return schedule;
}

export function runsSeveralTimesADay(schedule: string | undefined): boolean {
  return schedule === "@hourly" || (schedule !== undefined && !/^(@|\d+ \d+ )/.test(schedule));
}

function fits(item: string, { least, most, words }: (typeof FIELDS)[number]): boolean {
  const range = item.replace(/\/[1-9]\d*$/, "");
  const isValue = (text: string): boolean =>
    /^\d+$/.test(text) ? Number(text) >= least && Number(text) <= most : (words?.test(text) ?? false);
  const ends = range.split("-");
  return range === "*" || (ends.length <= 2 && ends.every(isValue));
}
