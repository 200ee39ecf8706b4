import { Refusal } from "../model/refusal";

export function portNumber(id: string, port: string | number | undefined): number | undefined {
  if (port === undefined || port === "") return undefined;
  if (/^\d+$/.test(String(port)) && Number(port) >= 1 && Number(port) <= 65_535) return Number(port);
  throw invalidConnection(id, "its port must be a number from 1 to 65535");
}

export function invalidConnection(id: string, cause: string): Refusal {
  return new Refusal("project", `The connection "${id}" is not valid: ${cause}.`);
}
