export { connectLink } from "./runtime/link";
export { logIn } from "./runtime/wire";
