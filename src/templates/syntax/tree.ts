import type { Span } from "../../model/text";
import type { Value } from "../values/value";

export interface ArgumentList {
  readonly positional: readonly Expression[];
  readonly named: readonly (readonly [string, Expression])[];
}

export type ExpressionShape =
  | { readonly kind: "literal"; readonly value: Value }
  | { readonly kind: "name"; readonly name: string }
  /** `${name}` */
  | { readonly kind: "parameter"; readonly name: string }
  | { readonly kind: "list" | "tuple"; readonly items: readonly Expression[] }
  | { readonly kind: "dict"; readonly entries: readonly (readonly [Expression, Expression])[] }
  | { readonly kind: "member"; readonly target: Expression; readonly key: Expression }
  | { readonly kind: "slice"; readonly target: Expression; readonly bounds: readonly (Expression | undefined)[] }
  | { readonly kind: "call"; readonly target: Expression; readonly arguments: ArgumentList }
  | {
      readonly kind: "filter" | "test";
      readonly target: Expression;
      readonly name: string;
      readonly arguments: ArgumentList;
    }
  | { readonly kind: "signed"; readonly sign: string; readonly operand: Expression }
  | { readonly kind: "not"; readonly operand: Expression }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | {
      readonly kind: "conditional";
      readonly condition: Expression;
      readonly then: Expression;
      readonly otherwise?: Expression;
    }
  /** The text that a block renders, as in `{% set x %}…{% endset %}`. */
  | { readonly kind: "block"; readonly body: readonly Node[] }
  | { readonly kind: "macro"; readonly parameters: readonly MacroParameter[]; readonly body: readonly Node[] }
  /** Stands where a syntax error was. */
  | { readonly kind: "broken" };

export type Expression = ExpressionShape & { readonly span: Span };

export type ExpressionOf<Kind extends Expression["kind"]> = Expression & { readonly kind: Kind };

export interface MacroParameter {
  readonly name: string;
  readonly fallback?: Expression;
}

/** A name, several names to unpack a list into, or a member of a namespace. */
export interface Assignment {
  readonly target: Expression;
  readonly value: Expression;
}

export interface Branch {
  /** Absent for `else`. */
  readonly condition?: Expression;
  readonly body: readonly Node[];
}

export type NodeShape =
  | { readonly kind: "text" }
  | { readonly kind: "output" | "do"; readonly value: Expression }
  | { readonly kind: "if"; readonly branches: readonly Branch[] }
  | {
      readonly kind: "for";
      readonly target: Expression;
      readonly items: Expression;
      readonly filter?: Expression;
      readonly body: readonly Node[];
      readonly otherwise: readonly Node[];
    }
  | ({ readonly kind: "set" } & Assignment)
  | { readonly kind: "with"; readonly assignments: readonly Assignment[]; readonly body: readonly Node[] }
  | { readonly kind: "include"; readonly path: Expression; readonly optional: boolean }
  /** Each name is what the file defines, or undefined for the whole file, and then what it is called here. */
  | {
      readonly kind: "import";
      readonly path: Expression;
      readonly names: readonly (readonly [string | undefined, string])[];
    };

/** `span` is the text itself, or the opening tag. */
export type Node = NodeShape & { readonly span: Span };

export type NodeOf<Kind extends Node["kind"]> = Node & { readonly kind: Kind };
