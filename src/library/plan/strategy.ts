import type { ExecutionContext } from "../../model/context";
import type { Operation, TablePlan, WritePlan } from "../../model/plan";
import { Refusal } from "../../model/refusal";
import type { TracedText } from "../../model/secrets";
import { commandLine } from "../../project/plan/command-line";
import { rendererFor } from "../../project/plan/rendering";
import type { Project } from "../../project/project";
import { BaseOperator, CommandOperator, type Operator } from "../operators";
import { PassThroughStrategy, StagingStrategy, type OperatorClass, type StrategyRegistry } from "../strategies";
import { writeAccess } from "./access";

export interface Planned {
  readonly project: Project;
  readonly plan: TablePlan;
  /** What templates get. */
  readonly pairs: ExecutionContext;
  /** Takes what is rendered, for the plan's masks. */
  readonly texts: TracedText[];
}

/** The write as the operator carries it out, between its strategy's `redirect` and `restore`. */
export function withStrategy(
  write: WritePlan,
  operator: Operator,
  registry: StrategyRegistry,
  planned: Planned,
): WritePlan {
  const { name } = operator.constructor;
  const Strategy = registry.get(operator.constructor as OperatorClass<Operator>);
  if (!Strategy) {
    throw new TypeError(
      `No strategy is registered for ${name}. Call registerDefaults(), or strategyRegistry.register().`,
    );
  }
  const stagesElsewhere = write.isolation?.backend.needsOneSession === false;
  const refuse = (cause: string): never => {
    throw new Refusal("project", `${planned.plan.table}: ${cause}, so it would write the live table. (cannot-run)`);
  };
  /** A command that is not told of the stage cannot write it. */
  const requireTarget = (operation: Operation, target: string): Operation => {
    const isTold = operation.kind !== "command" || operation.argv(target).some((word) => word.includes(target));
    return isTold || !stagesElsewhere ? operation : refuse("the command has neither {table} nor the stage's name");
  };

  const strategy = new Strategy();
  const current = (): Operation => operationOf(operator, write.operation, planned);
  if (stagesElsewhere && strategy instanceof PassThroughStrategy) {
    refuse(`${name} has the PassThroughStrategy where the backend needs one such as StagingStrategy`);
  }
  const original = strategy.constructor === StagingStrategy ? requireTarget(current(), "{table}") : current();
  const redirecting: Extract<Operation, { kind: "strategy" }>["redirecting"] = async (target, perform) => {
    try {
      await strategy.redirect(operator, target);
      await perform(requireTarget(current(), target));
    } finally {
      await strategy.restore(operator);
    }
  };
  return { ...write, operation: { kind: "strategy", original, redirecting } };
}

function operationOf(operator: Operator, ofSql: Operation, { project, plan, pairs, texts }: Planned): Operation {
  if (operator instanceof BaseOperator) {
    return {
      kind: "function",
      async run(target, session, signal) {
        await operator.execute({ ...writeAccess(session, signal, plan.context), target });
        signal.throwIfAborted();
      },
    };
  }
  if (!(operator instanceof CommandOperator)) return ofSql;
  const table = project.table(plan.table)!;
  const render = rendererFor(project, table, { ...pairs, ...plan.context }, (text) =>
    texts.push({ ...text, taskId: table.ids.write }),
  );
  const argv = commandLine(operator.command, render, () => table.placeOf());
  return { kind: "command", directory: project.root, argv };
}
