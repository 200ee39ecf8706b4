import { ExactNumber, mergeValues, type ConfigValues } from "../model/config-values";
import type { ExecutionContext } from "../model/context";

export interface TemplateVariables {
  /** The run's `--ctx` pairs. */
  readonly context: ExecutionContext;
  /** Their strings may be templates. */
  readonly params: ConfigValues;
  readonly variables: ConfigValues;
  /** Fills in `${env:…}`, in the strings of `params` and `variables` that a template uses. */
  readonly resolve?: (text: string) => string;
}

export function templateVariables({
  context = {},
  params = {},
  variables = {},
  resolve,
}: Partial<TemplateVariables>): TemplateVariables {
  return {
    context,
    params: isGroup(variables.params) ? mergeValues(variables.params, params) : params,
    variables,
    resolve,
  };
}

/** Whether a value of the config has named members. */
export function isGroup(value: unknown): value is ConfigValues {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}
