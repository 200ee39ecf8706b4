import type { ExecutionContext } from "../../model/context";
import { dateVariables } from "../../templates/airflow";
import type { Project } from "../project";

/** The same project, but its templates also get these values. Unlike a run's pairs, they never become a context. */
export function withTemplateValues(project: Project, values: ExecutionContext): Project {
  const added = (pairs: ExecutionContext): ExecutionContext => ({ ...agreeingWith(pairs, values), ...pairs });
  return {
    ...project,
    resolve: (table, pairs) => project.resolve(table, added(pairs)),
    contextOf: (table, pairs) => project.contextOf(table, table.settings.context ? added(pairs) : pairs),
    variables: (table, context, params) => project.variables(table, added(context), params),
  };
}

/** A table whose context names another day takes all of its dates from that day, or `ds_nodash` would contradict `ds`. */
function agreeingWith({ ds }: ExecutionContext, values: ExecutionContext): ExecutionContext {
  const day = dateVariables(values).get("ds");
  if (ds === undefined || day === undefined || day === ds) return values;
  const ownDates = dateVariables({ ds });
  return Object.fromEntries(Object.entries(values).filter(([name]) => !ownDates.has(name)));
}
