import { spawnSync } from "node:child_process";
import path from "node:path";

export const root = path.join(import.meta.dirname, "..");

/** Runs a script of the checkout, and ends this process when it fails. */
export function runNode(script, args = []) {
  const { status } = spawnSync(process.execPath, [path.join(root, script), ...args], { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
