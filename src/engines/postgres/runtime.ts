export { connectLink } from "./runtime/link";
export type { Target } from "./runtime/login";
