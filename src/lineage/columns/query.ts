import { splitAtCommas, tupleItems } from "../../sql/expressions/lists";
import type { Cte, Identifier, Query, SetOperation, Values } from "../../sql/tree";
import { traceChange } from "./change";
import { append, type Column } from "./column";
import { findIn, type Scope } from "./scope";
import { traceSelect } from "./select";
import { byPosition, columnsOf, EMPTY_SHAPE, type Field, type Named, type Open, type Shape } from "./shape";
import { bundle, type Tracer } from "./tracer";

/** The columns that a query gives. `owner` is the CTE, alias or table that they belong to. */
export function traceQuery(tracer: Tracer, query: Query, outer: Scope | undefined, owner?: string): Shape {
  switch (query.kind) {
    case "select":
      return traceSelect(tracer, query, outer, owner);
    case "set":
      return traceSetOperation(tracer, query, outer, owner, undefined);
    case "values":
      return traceValues(tracer, query, outer, owner);
    case "change":
      return traceChange(tracer, query, outer);
    case "with":
      // In order, so that a chain of any length needs no recursion.
      for (const cte of query.ctes) tracer.ctes.set(cte, traceCte(tracer, cte, outer));
      return traceQuery(tracer, query.body, outer, owner);
  }
}

function traceCte(tracer: Tracer, cte: Cte, outer: Scope | undefined): Shape {
  const owner = cte.name.text;
  if (cte.query.kind === "set") return traceSetOperation(tracer, cte.query, outer, owner, cte);
  return renamed(tracer, traceQuery(tracer, cte.query, outer, owner), cte.columns, owner);
}

/** A shape under a list of column names. Columns past the list keep their own. */
export function renamed(
  tracer: Tracer,
  shape: Shape,
  names: readonly Identifier[] | undefined,
  owner: string | undefined,
): Shape {
  if (!names?.length) return shape;
  const inputs = byPosition(names.length, shape.fields);
  const isKnown = shape.fields.every((field) => field.kind === "named");
  const fields = names.map((name, place) => tracer.define(name, inputs[place]!, owner));
  return { ...shape, fields: [...fields, ...(isKnown ? shape.fields.slice(names.length) : [])] };
}

/** A column of a UNION, which grows as the branches are traced. */
type Merged = { readonly field: Named; readonly inputs: Column[] } | { field: Open; readonly inputs?: undefined };

function traceSetOperation(
  tracer: Tracer,
  query: SetOperation,
  outer: Scope | undefined,
  owner: string | undefined,
  cte: Cte | undefined,
): Shape {
  const [head, ...tail] = query.branches;
  const first = renamed(tracer, traceQuery(tracer, head!.query, outer, owner), cte?.columns, owner);
  const span = tracer.tokens.span(query.from, query.to);
  const merge = (field: Field): Merged => {
    if (field.kind === "open") return { field };
    const inputs = [field.column];
    const place = field.column.kind === "hop" ? field.column.span : span;
    return { field: { ...field, column: { kind: "hop", name: field.name, span: place, owner, inputs } }, inputs };
  };
  const merged = first.fields.map(merge);
  const filters = [...first.filters];
  const shape = (): Shape => ({
    fields: merged.map(({ field }) => field),
    fallbacks: first.fallbacks,
    filters: [{ kind: "hop", name: "", span, inputs: filters }],
  });
  // The later branches of a recursive CTE read the columns that they add to.
  if (cte) tracer.ctes.set(cte, shape());
  for (const branch of tail) {
    const { fields, filters: own } = traceQuery(tracer, branch.query, outer, owner);
    filters.push(...own, ...(branch.subtracts ? fields.flatMap(columnsOf) : []));
    if (branch.byName && !branch.subtracts) addByName(merged, fields, merge);
    else if (!branch.subtracts) addByPosition(merged, fields);
  }
  const result = shape();
  if (query.clauses.length === 0) return result;
  const scope = tracer.openScope(outer, { from: query.clauses[0]!.expression.from, to: query.to });
  scope.fields = result.fields;
  for (const { expression } of query.clauses) tracer.filterBy(expression, scope);
  filters.push(bundle(scope.filters, span));
  return result;
}

function addByPosition(merged: Merged[], fields: readonly Field[]): void {
  const isAlike =
    merged.length === fields.length && merged.every(({ field }, place) => field.kind === fields[place]!.kind);
  const firstOpen = merged.findIndex(({ inputs }) => !inputs);
  if (isAlike) merged.forEach((column, place) => add(column, [fields[place]!]));
  else if (firstOpen < 0)
    byPosition(merged.length, fields).forEach((inputs, place) => merged[place]!.inputs!.push(...inputs));
  else {
    const after = merged.length - 1 - merged.findLastIndex(({ inputs }) => !inputs);
    const middle = fields.slice(
      fields[firstOpen - 1]?.kind === "named" ? firstOpen : 0,
      after > 0 && fields.at(-after)?.kind === "named" ? -after : undefined,
    );
    merged.forEach((column, place) => {
      const field =
        place < firstOpen
          ? fields[place]
          : place >= merged.length - after
            ? fields.at(place - merged.length)
            : undefined;
      add(column, column.inputs && field?.kind === "named" ? [field] : middle);
    });
  }
}

function addByName(merged: Merged[], fields: readonly Field[], merge: (field: Field) => Merged): void {
  const before = merged.map(({ field }) => field);
  for (const { field, inputs } of merged) if (inputs) inputs.push(...(findIn(fields, field.name, field.key) ?? []));
  const known = new Set(before.map((field) => field.kind === "named" && field.key));
  const open = merged.find(({ inputs }) => !inputs);
  for (const field of fields) {
    if (field.kind === "open" && open) add(open, [field]);
    else if (field.kind === "open" || !known.has(field.key)) {
      const added = merge(field);
      if (added.inputs) added.inputs.push(...(findIn(before, added.field.name, added.field.key) ?? []));
      merged.push(added);
    }
  }
}

function add(column: Merged, fields: readonly Field[]): void {
  if (column.inputs) return void column.inputs.push(...fields.flatMap(columnsOf));
  const opens = [column.field, ...fields.filter((field) => field.kind === "open")];
  column.field = {
    ...column.field,
    tables: [...new Map(opens.flatMap(({ tables }) => tables).map((table) => [table?.key, table])).values()],
    inputs: [...new Set(opens.flatMap(({ inputs }) => inputs))],
    alongside: [
      ...new Set([...opens.flatMap(({ alongside }) => alongside), ...fields.filter((field) => field.kind === "named")]),
    ],
  };
}

function traceValues(tracer: Tracer, query: Values, outer: Scope | undefined, owner: string | undefined): Shape {
  const { tokens } = tracer;
  const scope = tracer.openScope(outer, query);
  const places: Column[][] = [];
  for (const row of splitAtCommas(tokens, tracer.prepare(query.rows))) {
    // MySQL may name the row: `(…) AS new`.
    const values = tupleItems(
      tokens,
      tokens.at(tokens.after(row.from)) === "AS" ? { from: row.from, to: tokens.after(row.from) } : row,
    );
    values.forEach((value, place) => {
      const inputs = (places[place] ??= []);
      const isLiteral =
        value.to === value.from + 1 && (tokens.at(value.from) === "number" || tokens.at(value.from) === "string");
      if (!isLiteral) append(inputs, tracer.inputs(value, scope));
    });
  }
  const keyword = { from: query.from, to: query.from + 1 };
  const fields = places.map((inputs, place) =>
    tracer.define(tracer.impliedName(`column${place + 1}`, keyword), inputs, owner),
  );
  return { ...EMPTY_SHAPE, fields, filters: [bundle(scope.filters, tokens.span(query.from, query.to))] };
}
