import { expect, test } from "vitest";
import { planRun } from "../../../src/project/plan/run-plan";
import { loadProject } from "../../../src/workspace/load";
import { scratch } from "../../support/scratch";

const DS = { ds: "2026-03-31" };

test.each([
  ["day = '{{ ds }}'", DS, false],
  ["day = DATE '{{ ds }}'", DS, false],
  ["day = '{{ ds }}'::date AND kind <> 'x'", DS, false],
  ["day = to_date('{{ ds }}', 'YYYY-MM-DD')", DS, false],
  ["day_id = {{ ds_nodash }}", DS, false],
  ["at::date = '{{ ds }}'", DS, false],
  ["(at AT TIME ZONE 'UTC')::date = '{{ ds }}'", DS, false],
  ["date_trunc('day', at) = '{{ ds }}'", DS, false],
  ["at >= '{{ ds }}' AND at < '{{ next_ds }}'", DS, false],
  ["at >= '{{ ds }}' AND at < DATE '{{ ds }}' + INTERVAL '1 day'", DS, false],
  ["at BETWEEN '{{ ds }} 00:00:00' AND '{{ ds }} 23:59:59'", DS, false],
  ["at LIKE '{{ ds }}%'", DS, false],
  ["day = '{{ ds }}' AND hour = {{ hour }}", { ...DS, hour: "07" }, false],
  ["day = '{{ ds }}' AND region = '{{ region }}'", { ...DS, region: "eu" }, false],
  ["month = '{{ month }}'", { month: "2026-12" }, false],
  ["at >= '{{ t }}' AND at < TIMESTAMP '{{ t }}' + INTERVAL '1 hour'", { t: "2026-03-31T07:00:00" }, false],
  ["at BETWEEN '{{ ds }}' AND '{{ next_ds }}'", DS, true],
  ["day > DATE '{{ ds }}' - 3 AND day <= '{{ ds }}'", DS, true],
  ["day IN ('{{ ds }}', '{{ yesterday_ds }}')", DS, true],
  ["date_trunc('month', day) = date_trunc('month', DATE '{{ ds }}')", DS, true],
  ["week = week_of('{{ ds }}')", DS, true],
  ["valid_from <= '{{ ds }}' AND valid_to > '{{ ds }}'", DS, true],
  ["day = '{{ ds }}'", { ...DS, region: "eu" }, true],
])("whether %s in %j may share rows with another context is %s", (partition, context, expected) => {
  const config = {
    connections: { db: { type: "postgres", url: "postgres://localhost/db" } },
    tables: [{ table: "t", sql: "INSERT INTO t VALUES (1)", partition }],
  };
  const project = loadProject(scratch({ ".tollkeeper.json": config }), { env: {}, trusted: true });
  expect(planRun(project, { context, pairsFrom: "program" }).stages[0][0].maySharePartition()).toBe(expected);
});
