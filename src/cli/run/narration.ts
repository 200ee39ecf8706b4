import type { RunEvent } from "../../model/event";
import { contextKey, isPartitioned } from "../../model/context";
import { describeKey, type SignalKey } from "../../model/signal";
import { count } from "../../model/text";
import { linesOf, styled, warningLine, type Text } from "../terminal/text";
import { tableLines } from "./table-lines";
import { waitingLine, waysToGoOn, type RunSetting } from "./waiting";

/** Gives the lines that each event adds to a run's log. */
export function narrator(setting: RunSetting): (event: RunEvent) => Text[] {
  const advised = new Set<string>();
  let total = 0;
  let ended = 0;
  return (event) => {
    switch (event.type) {
      case "run-started":
        total = event.tables.length;
        return total > 1 ? [styled("bold", heading(event.tables, setting))] : [];
      case "table-ended": {
        const counter = total > 1 ? `[${String(++ended).padStart(String(total).length)}/${total}] ` : "";
        return tableLines(event.result, styled("dim", counter), setting.project);
      }
      case "waiting": {
        // Over a range the same advice would come for every context.
        const subject = event.awaited.kind === "signal" ? event.awaited.source.table : event.awaited.kind;
        const isNew = advised.size < advised.add(subject).size;
        return [waitingLine(event), ...(isNew ? waysToGoOn(event.awaited, setting) : [])];
      }
      case "output":
        return linesOf(event.text).map((line) => [styled("dim", `${event.key.table} | `), line]);
      case "notice":
        return [warningLine(`${describeKey(event.key)}: ${event.message}`)];
      case "rolled-back":
        return [styled("dim", `${describeKey(event.key)} was rolled back: readers still see the old data.`)];
      default:
        return [];
    }
  };
}

function heading(keys: readonly SignalKey[], { project, mode }: RunSetting): string {
  const verb = mode.kind === "audit" ? "Auditing" : mode.kind === "run" && mode.dryRun ? "Planning" : "Running";
  const tables = new Set(keys.map(({ table }) => table)).size;
  const contexts = new Set(keys.flatMap(({ context }) => (isPartitioned(context) ? contextKey(context) : []))).size;
  const range = contexts > 1 ? ` over ${contexts} contexts` : "";
  return `${verb} ${count(tables, "table")}${range}${project.environment ? ` in ${project.environment}` : ""}`;
}
