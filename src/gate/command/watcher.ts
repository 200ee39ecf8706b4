// The program that ends a command's processes once their run has died.
import { endProcesses, SHORT_GRACE_MS } from "./processes";

const [id = "", leader] = process.argv.slice(2);
void endProcesses({ id, leader: Number(leader) || undefined }, SHORT_GRACE_MS);
