import { expect, test } from "vitest";
import { openConnection } from "../../src/connections/open";
import { scratch } from "../support/scratch";

async function query(content, sql = 'SELECT * FROM "in.csv"') {
  const root = scratch(content === undefined ? {} : { "in.csv": content });
  const settings = { id: "it", type: "sqlite", csv: true, path: "in.csv", protected: false };
  const connection = openConnection(settings, { root, env: {} });
  try {
    const { columns, rows } = await (await connection.acquire()).query(sql, { maxRows: 100, readOnly: true });
    return [columns.map(({ name }) => name), ...rows];
  } finally {
    await connection.close();
  }
}

test.each([
  ["plainly", 'code,note,price\n007,"a, b; c",1.50\n7,,10\n'],
  ["with a BOM, CRLF and no last line break", '\uFEFFcode,note,price\r\n007,"a, b; c",1.50\r\n7,,10'],
  ["with semicolons and decimal commas", 'code;note;price\n007;"a, b; c";1,50\n7;;10\n'],
  ["with tabs", "code\tnote\tprice\r007\ta, b; c\t1.50\r7\t\t10\r"],
  ["with Excel's line that names the delimiter", "sep=|\ncode|note|price\n007|a, b; c|1.50\n7||10\n"],
  ["with a space after each comma", 'code, note, price\n007, "a, b; c", 1.50\n7, , 10\n'],
  ["with every field quoted", '"code";"note";"price"\n"007";"a, b; c";"1.50"\n"7";"";"10"\n'],
  ["with empty rows and padding", '\n;;;\ncode;note;price;\n007;"a, b; c";1.50;\n\n;;;\n7;;10;\n \n'],
])("a file saved %s gives the same rows", async (_, content) => {
  expect(await query(content)).toEqual([
    ["code", "note", "price"],
    ["007", "a, b; c", 1.5],
    ["7", null, 10],
  ]);
});

test("numbers compare as numbers, also beside a word, and long ids stay exact", async () => {
  const content = "n,id\n9,12345678901234567890\n10,12345678901234567891\nn/a,3\n1e-3,4\n";
  expect(await query(content, `SELECT n, id FROM "in.csv" WHERE typeof(n) <> 'text' AND n < 100 ORDER BY n`)).toEqual([
    ["n", "id"],
    [0.001, "4"],
    [9, "12345678901234567890"],
    [10, "12345678901234567891"],
  ]);
});

test("a comma is a decimal mark beside a word, and not beside a decimal point", async () => {
  expect(await query("a;b\n-1,5;1,234\nn/a;0.5\n")).toEqual([
    ["a", "b"],
    [-1.5, 1234],
    ["n/a", 0.5],
  ]);
});

test("a quoted field keeps its line breaks, quotes and accents", async () => {
  expect(await query('naïve,b\r\n"one\r\n""two"" é",2\r\n')).toEqual([
    ["naïve", "b"],
    ['one\r\n"two" é', 2],
  ]);
});

test.each([
  ['a,b\r\n"x\r\ny",1\r\n\r\n1,2,3\r\n', "in.csv, line 5: this row has 3 fields"],
  ["a,b\n1\n", "in.csv, line 2: this row has 1 field,"],
  ['a,b\n1,2\n"3,4\n5,6\n', "in.csv, line 3: a quote is never closed"],
  ['a,b\n1,"x"y\n', "in.csv, line 2: a quote inside"],
  ["a,A\n", 'in.csv, line 1: the header has two columns named "A"'],
  ["Sales report,\na,b\n", "in.csv, line 2: column 2 has no name"],
  [Buffer.from("a\ncafé\n", "latin1"), "in.csv: it is not UTF-8"],
  ["", "in.csv: it is empty"],
  [undefined, "in.csv: there is no such file"],
])("%j is an error that names the place", async (content, message) => {
  await expect(query(content)).rejects.toThrow(message);
});
