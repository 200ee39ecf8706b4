const LONGEST = 4096;
const ODD = [
  ..."\0\t\r\n\\\"'`$%\u00a0\u0130\ufeff\ud800",
  "\u{1f600}",
  "-1",
  "0",
  "1e309",
  "9".repeat(17),
  "__proto__",
];

/** Changes an input in a few places, with pieces of other inputs and of the code's own words. */
export function mutate(input, { corpus, words, random: { below, pick } }) {
  const pieceOf = (text, longest) => {
    const start = below(text.length);
    return text.slice(start, start + 1 + below(longest));
  };
  const insertions = [
    () => "",
    () => pick(ODD),
    () => String.fromCharCode(32 + below(95)),
    () => `${below(10 ** (1 + below(6)))}`,
    () => pick(words),
    () => ` ${pick(words)} `,
    () => pieceOf(pick(corpus), 12),
    () => pieceOf(pick(corpus), 120),
    // Long runs of one piece find what is quadratic or recursive.
    () => pieceOf(input, 12).repeat(below(20) === 0 ? below(1000) : 2),
  ];
  let text = input;
  for (let changes = 1 + below(4); changes > 0; changes--) {
    const at = below(text.length + 1);
    const word = /^\w*/.exec(text.slice(at, at + 30))[0];
    const start = below(2) === 0 ? at : at - /\w*$/.exec(text.slice(Math.max(0, at - 30), at))[0].length;
    const end = at + pick([0, 0, 1, word.length, word.length, below(20)]);
    text = text.slice(0, start) + pick(insertions)() + text.slice(end);
  }
  return text.slice(0, LONGEST);
}
