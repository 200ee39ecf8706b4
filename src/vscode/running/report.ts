import * as vscode from "vscode";
import { plainText } from "../plain-text";
import type { CliOutcome } from "../services";

/** Tells the user why a command gave no result. Silent for a result, and for what the user cancelled. */
export function reportFailure(outcome: CliOutcome, log: vscode.OutputChannel): void {
  if (outcome.kind === "result" || outcome.kind === "cancelled") return;
  const actions: Record<string, () => unknown> = { "Show log": () => log.show() };
  if (outcome.kind === "refused" && outcome.reason === "project") {
    actions["Show problems"] = () => vscode.commands.executeCommand("workbench.actions.view.problems");
  }
  void vscode.window
    .showErrorMessage(plainText(outcome.message), ...Object.keys(actions))
    .then((choice) => choice && actions[choice]?.());
}
