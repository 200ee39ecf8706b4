/** Python rounds the exact value of a float, a half to the even digit. JavaScript's own methods do neither reliably. */

/** The exact value of a float, as a numerator and a denominator. */
export function fractionOf(value: number): [bigint, bigint] {
  let halvings = 0n;
  for (; !Number.isInteger(value); value *= 2) halvings++;
  return [BigInt(value), 1n << halvings];
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return quotient * divisor !== dividend && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

/** The nearest integer, and of two the even one. */
export function roundDivide(dividend: bigint, divisor: bigint): bigint {
  const above = floorDivide(2n * dividend + divisor, 2n * divisor);
  const isHalf = (2n * dividend + divisor) % (2n * divisor) === 0n;
  return isHalf && above % 2n !== 0n ? above - 1n : above;
}

/** The nearest float. */
export function floatDivide(dividend: bigint, divisor: bigint): number {
  const places = 60 + String(divisor).length;
  return Number(`${(dividend * 10n ** BigInt(places)) / divisor}e-${places}`);
}

/** The value times 10 to the power of `places`, rounded. */
export function scaled(value: number | bigint, places: number): bigint {
  const [numerator, denominator] = typeof value === "bigint" ? [value, 1n] : fractionOf(value);
  const scale = 10n ** BigInt(Math.abs(places));
  return places < 0 ? roundDivide(numerator, denominator * scale) : roundDivide(numerator * scale, denominator);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** Python's `repr` of a float: `2.0`, `1e-05`, `1e+16`. */
export function floatText(value: number): string {
  const size = Math.abs(value);
  const isLong = size >= 1e16 || (size < 1e-4 && size > 0);
  const text = isLong ? twoDigitExponent(size.toExponential()) : `${size}${Number.isInteger(size) ? ".0" : ""}`;
  return isNegative(value) ? `-${text}` : text;
}

/** `%f`, of a value that is not negative. */
export function fixedText(value: number, places: number): string {
  const digits = String(scaled(value, places)).padStart(places + 1, "0");
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** `%e`, of a value that is not negative. */
export function exponentText(value: number, places: number): string {
  let exponent = Number(value.toExponential(40).split("e")[1]);
  if (String(scaled(value, places - exponent)).length > places + 1) exponent++;
  const digits = String(scaled(value, places - exponent)).padEnd(places + 1, "0");
  return twoDigitExponent(
    `${digits[0]}${places > 0 ? "." : ""}${digits.slice(1)}e${exponent < 0 ? "" : "+"}${exponent}`,
  );
}

/** `%g`, of a value that is not negative. */
export function generalText(value: number, precision: number): string {
  const digits = Math.max(1, precision);
  const long = exponentText(value, digits - 1);
  const exponent = Number(long.split("e")[1]);
  const text = exponent >= -4 && exponent < digits ? fixedText(value, digits - 1 - exponent) : long;
  return text.includes(".") ? text.replace(/\.?0*(?=e|$)/, "") : text;
}

function twoDigitExponent(text: string): string {
  return text.replace(/(?<=e[+-])\d$/, "0$&");
}
