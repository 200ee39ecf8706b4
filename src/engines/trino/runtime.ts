export { openHttp } from "./runtime/http";
export { connectLink } from "./runtime/link";
