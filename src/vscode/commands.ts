import * as vscode from "vscode";
import { Refusal } from "../model/refusal";
import { notify } from "./notify";
import type { Services } from "./services";

/** Registers `tollkeeper.<name>` for each handler. A Refusal that one throws is shown as it is. */
export function registerCommands(
  { extension }: Services,
  handlers: Readonly<Record<string, (argument: never) => unknown>>,
): void {
  for (const [name, handler] of Object.entries(handlers)) {
    const command = vscode.commands.registerCommand(`tollkeeper.${name}`, async (argument: never) => {
      try {
        return await handler(argument);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return notify("error", error.message);
      }
    });
    extension.subscriptions.push(command);
  }
}

/** Sets `tollkeeper.<name>` for the `when` clauses of the manifest. */
export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `tollkeeper.${name}`, value);
}
