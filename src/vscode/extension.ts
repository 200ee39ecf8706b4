import { setImmediate } from "node:timers/promises";
import type * as vscode from "vscode";

/** Setting up all modules at once would stall the extension host, so the costliest get a turn of their own. */
export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  await setImmediate();
  await import("../config/schema");
  await setImmediate();
  await import("../workspace/load");
  await setImmediate();
  const { registerFeatures } = await import("./features");
  registerFeatures(extension);
}
