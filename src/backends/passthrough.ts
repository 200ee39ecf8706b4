import * as z from "zod";
import { defineBackend } from "./definition";

export const passthrough = defineBackend({
  schema: z.strictObject({
    type: z.literal("passthrough").describe("Writes the table itself. A failed check only withholds the signal."),
  }),
  stagesElsewhere: false,
  objection: () => undefined,
  create: () => undefined,
});
