import type { Mode } from "../../gate/routes";
import type { Awaited, RunEvent } from "../../model/event";
import { describeKey, type SignalKey } from "../../model/signal";
import type { Project } from "../../project/project";
import type { GlobalFlags } from "../invocation";
import { aligned } from "../terminal/grid";
import { commandLine } from "../terminal/shell";
import { indented, styled, type Text } from "../terminal/text";
import { describeTime } from "./looks";

export interface RunSetting {
  readonly project: Project;
  readonly flags: GlobalFlags;
  readonly mode: Mode;
}

export function describeAwaited(awaited: Awaited): string {
  if (awaited.kind === "signal") return `the signal of ${describeKey(awaited.source)}`;
  return awaited.kind === "writer" ? "another run that is writing it" : "its checks to pass";
}

export function waitingLine({ key, awaited, timeoutSeconds }: Extract<RunEvent, { type: "waiting" }>): Text {
  const limit =
    timeoutSeconds < 60 ? `${timeoutSeconds} s` : `${timeoutSeconds} s (${describeTime(timeoutSeconds * 1000)})`;
  const why = awaited.kind === "signal" && awaited.why ? ` There is one, but ${awaited.why}.` : "";
  return [
    styled("yellow", "waiting"),
    `: ${describeKey(key)} waits up to ${limit} for ${describeAwaited(awaited)}.${why}`,
  ];
}

export function waysToGoOn(awaited: Awaited, setting: RunSetting): Text[] {
  const ways = [
    ...(awaited.kind === "signal" ? waysPastSensor(awaited.source, setting) : []),
    ["wait less, or longer", "--sensor-timeout SECONDS"],
  ];
  return indented(aligned(ways.map(([aim, means]) => [styled("dim", `To ${aim}:`), means!])));
}

function waysPastSensor({ table, context }: SignalKey, { project, flags, mode }: RunSetting): string[][] {
  const pairs = Object.entries(context).flatMap(([key, value]) => ["--ctx", `${key}=${value}`]);
  const where = (["project", "env"] as const).flatMap((name) => (flags[name] ? [`--${name}`, flags[name]] : []));
  const isOurs = project.table(table) !== undefined;
  return [
    ...(mode.kind === "run" && isOurs ? [["run it first", "--upstream"]] : []),
    ...(mode.kind === "run" ? [["write and check without it, and give no signal", "--no-wait"]] : []),
    ["vouch for it yourself", commandLine(["tollkeeper", "signals", "set", table, ...pairs, ...where])],
    ...(isOurs ? [] : [["never wait for it", `list it under "external" in the config, and in no "sources"`]]),
  ];
}
