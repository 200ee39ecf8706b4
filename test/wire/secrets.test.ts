import { expect, test } from "vitest";
import { redact } from "../../src/wire/secrets";

test.each([
  ['p@ss"(w)', 'as is p@ss"(w), in a URL p%40ss%22(w), in JSON p@ss\\"(w)', "as is ***, in a URL ***, in JSON ***"],
  ["a", "password a was not accepted", "password *** was not accepted"],
  ["sesame", "opensesame!", "open***!"],
])("the secret %s is hidden", (secret, text, expected) => {
  expect(redact(text, [secret])).toBe(expected);
});

test("a secret that contains another is hidden whole", () => {
  expect(redact("token-and-more", ["token", "token-and-more"])).toBe("***");
});
