import type { ConnectionSettings } from "../model/connection";
import { spreadUrl } from "./connection-url";
import { hasReference } from "./env";

/** Stands for a part of the address that a variable would give. */
const UNKNOWN = "${env:}";

/** `spreadUrl` for settings that may still hold a `${env:NAME}`. So does each value that depends on one. */
export function spreadPartial(settings: ConnectionSettings, hasUnknownPort: boolean): ConnectionSettings {
  const url = settings.url === undefined ? undefined : readable(settings.url || UNKNOWN, settings.type);
  const spread = spreadUrl({ ...settings, url });
  return hasUnknownPort ? { ...spread, host: UNKNOWN } : spread;
}

/** A variable at the start stands for the scheme and the address. One in the port makes all of the address unknown. */
function readable(url: string, scheme: string): string {
  const whole = url.startsWith("${env:") ? `${scheme}://${url}` : url;
  return whole.replace(/(?<=^[^/]*\/\/)([^/?]*@)?([^/?]*)/, (_, login: string = "", address: string) =>
    hasReference(address) ? login + encodeURIComponent(UNKNOWN) : login + address,
  );
}

export function isKnownPlace({ host, database, path, options }: ConnectionSettings): boolean {
  return !hasReference(JSON.stringify([host, database, path, options]));
}

/** Takes from `other` what is unknown of where the settings lead, so that they differ only where that is certain. */
export function withGapsFrom(settings: ConnectionSettings, other: ConnectionSettings): ConnectionSettings {
  const isUnknown = (value: string | undefined): boolean => value !== undefined && hasReference(value);
  const filled = (key: "user" | "database" | "schema" | "path"): object =>
    isUnknown(settings[key]) ? { [key]: other[key] } : {};
  const options = Object.entries(settings.options ?? {}).flatMap(([name, value]) => {
    const known = isUnknown(value) ? other.options?.[name] : value;
    return known === undefined ? [] : [[name, known] as const];
  });
  return {
    ...settings,
    ...filled("user"),
    ...filled("database"),
    ...filled("schema"),
    ...filled("path"),
    options: Object.fromEntries(options),
    ...(isUnknown(settings.host) && {
      host: other.host,
      port: other.port,
      database: settings.database && !isUnknown(settings.database) ? settings.database : other.database,
      options: other.options,
    }),
  };
}
