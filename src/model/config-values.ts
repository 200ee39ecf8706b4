/** Named values for templates, as in `params`. */
export type ConfigValues = Readonly<Record<string, unknown>>;

/** A number of the config of which JavaScript would lose something: digits of 9007199254740993, or the point of 2.0. */
export class ExactNumber {
  private constructor(readonly written: string) {}

  /** From a number in JSON. Undefined when a plain number says as much. */
  static from(written: string): ExactNumber | undefined {
    const value = Number(written);
    const isPlain = isWhole(written) ? Number.isSafeInteger(value) : !Number.isInteger(value) && fitsDouble(written);
    return isPlain ? undefined : new ExactNumber(written);
  }

  /** Written with no point or exponent, which makes it an integer in a template. */
  get isInteger(): boolean {
    return isWhole(this.written);
  }

  /** Every digit of its value, for SQL or a context. 2.0 gives "2". */
  toString(): string {
    const value = Number(this.written);
    const isPlain = Math.abs(value) <= Number.MAX_SAFE_INTEGER && fitsDouble(this.written);
    return isPlain ? String(value) : this.written.replace(/\.0+$/, "");
  }
}

/** `String(number)` is exact for both. */
export type ConfigNumber = number | ExactNumber;

function isWhole(written: string): boolean {
  return !/[.e]/i.test(written);
}

function fitsDouble(written: string): boolean {
  const digits = (text: string): string | undefined => /[1-9](?:\d*[1-9])?/.exec(text.replace(/\.|e.*/gi, ""))?.[0];
  return digits(written) === digits(String(Number(written)));
}

/** Like `Object.fromEntries`, but keys such as "10" and "2" stay in their order, where an object would sort them. */
export function orderedValues(entries: readonly (readonly [string, unknown])[]): ConfigValues {
  const values = Object.fromEntries(entries);
  if (!entries.some(([key]) => /^\d/.test(key))) return values;
  const keys = [...new Set(entries.map(([key]) => key))];
  return new Proxy(Object.freeze(values), { ownKeys: () => keys });
}

/** Later layers win. Use it in place of a spread, which would sort keys that look like numbers. */
export function mergeValues(...layers: readonly (ConfigValues | undefined)[]): ConfigValues {
  return orderedValues(layers.flatMap((layer) => Object.entries(layer ?? {})));
}
