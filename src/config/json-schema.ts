import * as z from "zod";
import { sidecarSchema } from "./entry-schema";
import { configSchema } from "./schema";

/** What the editor completes from: the same schemas that validate. */
export function jsonSchemas(): { config: object; sidecar: object } {
  return { config: forEditor(configSchema), sidecar: forEditor(sidecarSchema) };
}

function forEditor(schema: z.ZodType): object {
  return {
    ...z.toJSONSchema(schema, { target: "draft-7", io: "input" }),
    allowComments: true,
    allowTrailingCommas: true,
  };
}
