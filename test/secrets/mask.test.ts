import { expect, test } from "vitest";
import { createMask, withoutPasswords } from "../../src/secrets/mask";

test.each([
  ['p@ss"(w)', 'as is p@ss"(w), in a URL p%40ss%22(w), in JSON p@ss\\"(w)', "as is ***, in a URL ***, in JSON ***"],
  ["it's\\mine", "SQL 'it''s\\mine', MySQL 'it\\'s\\\\mine', LOUD IT'S\\MINE", "SQL '***', MySQL '***', LOUD ***"],
  ["a", "password a was not accepted", "password *** was not accepted"],
  ["shop", "shop has no shop_orders", "*** has no shop_orders"],
  ["sesame-42", "opensesame-42!", "open***!"],
  ["first line\r\nsecond line\n", "got second line", "got ***"],
])("the credential %j is hidden", (secret, text, expected) => {
  expect(createMask({ credentials: [secret] })(text)).toBe(expected);
});

test("a secret that contains another is hidden whole", () => {
  expect(createMask({ credentials: ["token", "token-and-more"] })("token-and-more")).toBe("***");
});

test.each([
  ["7", 'exited with code 7 after 7 tries: bad "7"', 'exited with code 7 after 7 tries: bad "***"'],
  ["1000", "1000 rows hold 21000.50 or 1000.5, not 1000", "1000 rows hold 21000.50 or 1000.5, not ***"],
  ["abcdefghijklmnopqrstuvwxyz", "near 'abcdefghijklmnop...'", "near '***...'"],
  ["left'right", 'syntax error at or near "right"', 'syntax error at or near "***"'],
])("the value %j of a task's SQL is hidden where a message repeats it", (value, text, expected) => {
  expect(createMask({ used: [value] })(text)).toBe(expected);
});

test("a common value that the task did not use is left alone", () => {
  expect(createMask({ others: ["1000", "mart", "hunter2"] })("1000 in mart: hunter2")).toBe("1000 in mart: ***");
});

test.each([
  ["postgres://ann:p@ss/w@db/shop", "postgres://ann:***@db/shop"],
  ["x://db/shop?user=ann&password=pw&ssl=1", "x://db/shop?user=ann&password=***&ssl=1"],
  ["jdbc:hive2://db:1/x;user=ann;password=pw;ssl=true", "jdbc:hive2://db:1/x;user=ann;password=***;ssl=true"],
  ["Server=db; PWD={p;w}", "Server=db; PWD=***"],
  ["host=db password = 'p w' user=ann", "host=db password = *** user=ann"],
  ["http://db:8080/mail/ann@example.com?max_tokens=5", "http://db:8080/mail/ann@example.com?max_tokens=5"],
  ["x://ann:${env:PW}@db", "x://ann:${env:PW}@db"],
])("the password in %s is hidden", (text, expected) => {
  expect(withoutPasswords(text)).toBe(expected);
});
