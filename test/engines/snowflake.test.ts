import { describe } from "vitest";
import { describeChecks } from "../checks/suite";
import { describeConformance, openAt } from "../connections/conformance";

/** Snowflake has no server to start. Name an empty schema of a real account: the suites leave tables in it. */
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
  describeChecks("snowflake", () => openAt("snowflake", url!));
});
