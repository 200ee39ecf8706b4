import { statusesOf, tollkeeperJson } from "../support/cli";

/** `tollkeeper run` through dist/cli.js, and so through the bundled drivers. */
export async function runIn(root: string, args: string[] = [], env: Record<string, string> = {}) {
  const ended = await tollkeeperJson(root, ["run", ...args], { env });
  if (ended.code === 2) throw new Error(`Nothing ran: ${ended.stdout}${ended.stderr}`);
  return { ...ended, statuses: statusesOf(ended.json) };
}

export async function signalledIn(root: string, env: Record<string, string> = {}): Promise<string[]> {
  return (await tollkeeperJson(root, ["signals", "list"], { env })).json.signals.map(({ table }) => table);
}
