import * as z from "zod";
import { defineCheck } from "../definition";
import { columnsKey, typedCheckKeys } from "../keys";
import { anyOf, checkedRows, probeColumns } from "../rows";

export const notNull = defineCheck({
  schema: z.strictObject({
    type: z.literal("not_null").describe("No row has a NULL in any of these columns."),
    ...typedCheckKeys,
    columns: columnsKey,
  }),
  snippet: { columns: ["${2:column}"] },
  prepare(spec, setting) {
    const rows = checkedRows(spec, setting);
    return probeColumns(rows, setting, {
      key: "columns",
      names: spec.columns,
      sql: (table, columns) => `SELECT * ${rows.from(table, anyOf(columns.map(({ sql }) => `${sql} IS NULL`)))}`,
    });
  },
});
