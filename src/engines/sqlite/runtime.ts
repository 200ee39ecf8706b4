export { connectHost } from "./runtime/link";
export { connectStore } from "./runtime/store";
