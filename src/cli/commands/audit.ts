import { Option } from "commander";
import type { Command } from "../command";
import { GATE_OPTIONS, gateRequest, type GateFlags } from "../run/flags";
import { runReported } from "../run/reported-run";

export const audit: Command<GateFlags & { record: boolean }> = {
  usage: "audit [tables...]",
  summary: "Run only the checks, on the data as it is",
  details: "A failure revokes the table's signal. A pass keeps it, or gives one where a run would have.",
  options: [...GATE_OPTIONS, new Option("--no-record", "change nothing in the signal store")],
  perform: (invocation, tables, flags) =>
    runReported(invocation, { ...gateRequest(tables, flags), mode: { kind: "audit", record: flags.record } }),
};
