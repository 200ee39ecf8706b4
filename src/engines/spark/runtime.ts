export { connectLink } from "./runtime/link";
export { openWire } from "./runtime/wire";
