import type { CommandGroup } from "../../command";
import { accept } from "./accept";
import { history } from "./history";
import { list } from "./list";
import { prune } from "./prune";
import { revoke } from "./revoke";
import { set } from "./set";
import { wait } from "./wait";

export const signals: CommandGroup = {
  name: "signals",
  summary: "Look at the signal store, or change it by hand",
  commands: [list, history, wait, set, accept, revoke, prune],
};
