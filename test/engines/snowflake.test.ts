import { describe } from "vitest";
import { describeConformance } from "../connections/conformance";

/** Snowflake has no server to start. Name a scratch schema of a real account: the suite leaves tables in it. */
const url = process.env.TOLLKEEPER_TEST_SNOWFLAKE_URL;

describe.runIf(url)("a real account", () => {
  describeConformance(
    "Snowflake",
    {
      settings: () => ({ type: "snowflake", url }),
      slowQuery: "SELECT sum(seq8()) FROM TABLE(generator(timelimit => 120))",
      setting: { change: "USE SCHEMA information_schema", show: "SELECT current_schema()" },
      temporaryTable: "CREATE TEMPORARY TABLE",
      begin: "BEGIN",
      enforcesReadOnly: false,
      hasDecimalsAndDates: true,
    },
    { hasLocks: false },
  );
});
