import { engineOfScheme, isFileEngine } from "../engines/registry";

/** These start the properties wherever they stand, since a password in one may hold `@`, `/` or `?`. */
const LOGIN_PROPERTY = /;\s*(?:user(?:name)?|uid|password|passwd|pwd|(?:access_?)?token|ssl)\s*=/i;
/** Any other only after the host, since a password before the host may hold `;` and `=`. */
const OTHER_PROPERTY = /^([^?]*@)?([^?@;]*);(?=\s*[\w.-]+\s*=|$)/;
/** A value runs to the next name, unless it is in ODBC's braces. */
const PROPERTY = /;\s*([\w.-]+)\s*=(?:\{([^}]*)\}(?=;|$)|(.*?)(?=;\s*[\w.-]+\s*=|;?$))/gs;

/** JDBC's `//host/db;user=ann;ssl=true` as `//host/db?user=ann&ssl=true`. Any other URL stays as it is. */
export function withPropertiesInQuery(url: string): string {
  const engine = engineOfScheme(/^\w*/.exec(url)![0].toLowerCase());
  if (engine && isFileEngine(engine)) return url;
  const login = url.search(LOGIN_PROPERTY);
  const other = OTHER_PROPERTY.exec(login < 0 ? url : url.slice(0, login));
  const isInLogin = other !== null && /^[^?]*@/.test(url.slice(other[0].length, login < 0 ? undefined : login));
  const start = other && !isInLogin ? other[0].length - 1 : login;
  if (start < 0) return url;

  const pairs = [...url.slice(start).matchAll(PROPERTY)].map(([, name, braced, value = braced!]) =>
    // A query may follow the properties, but in a password `?` and `&` are only characters.
    /pass|pwd/i.test(name!) ? `${name}=${value.replaceAll("&", "%26")}` : `${name}=${value.replace("?", "&")}`,
  );
  const address = url.slice(0, start);
  return pairs.length === 0 ? address : `${address}${address.includes("?") ? "&" : "?"}${pairs.join("&")}`;
}
