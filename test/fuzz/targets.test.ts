import { expect, test } from "vitest";

test.each(["sql", "templates", "contexts", "urls"])(
  "the %s target finds nothing wrong with its seeds",
  async (name) => {
    const { seeds, examine } = await import(`./targets/${name}.ts`);
    expect(seeds()).not.toEqual([]);
    for (const seed of seeds()) expect(() => examine(seed), seed).not.toThrow();
  },
);
