import type { ExecutionContext } from "../model/context";

type Json = Readonly<Record<string, unknown>>;

export interface TemplateVariables {
  /** The run's `--ctx` pairs. */
  readonly context: ExecutionContext;
  /** Their strings may be templates. */
  readonly params: Json;
  readonly variables: Json;
  /** Fills in `${env:…}`, in the strings of `params` and `variables` that a template uses. */
  readonly resolve?: (text: string) => string;
}

export function templateVariables({
  context = {},
  params = {},
  variables = {},
  resolve,
}: Partial<TemplateVariables>): TemplateVariables {
  const base = typeof variables.params === "object" ? variables.params : {};
  return { context, params: { ...base, ...params }, variables, resolve };
}
