export { connectLink } from "./runtime/link";
export { openWire, type Wire } from "./runtime/wire";
