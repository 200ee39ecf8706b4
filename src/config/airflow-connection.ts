import * as z from "zod";
import type { ConnectionSettings, Engine } from "../model/connection";
import {
  ENGINE_OPTIONS,
  URL_HINT,
  engineOfScheme,
  invalidConnection,
  portNumber,
  settingName,
  splitUrl,
} from "./connection-url";

const text = z.string().nullish();
const extraSchema = z.record(z.string(), z.unknown());

/** Airflow's `Connection`, whose `schema` is the database on most engines. */
const recordSchema = z.object({
  conn_type: z.string(),
  host: text,
  port: z.union([z.string(), z.number()]).nullish(),
  login: text,
  password: text,
  schema: text,
  extra: z.preprocess((extra) => (typeof extra === "string" ? parseJson(extra || "{}") : (extra ?? {})), extraSchema),
});

type AirflowRecord = z.infer<typeof recordSchema>;
type Extra = Readonly<Record<string, string | undefined>>;
type Translation = Partial<ConnectionSettings> & { readonly extra?: Extra };

/** Where each of Airflow's providers keeps what, when that is not where the others do. */
const PROVIDERS: Readonly<Record<Engine, (record: AirflowRecord, extra: Extra) => Translation>> = {
  sqlite: ({ host, schema }) => ({ path: [host, schema].filter((part) => part).join("/"), host: undefined }),
  postgres: ({ schema }, extra) => ({ database: schema || extra.database }),
  mysql: ({ schema, extra: { ssl } }) => {
    const { ca, cert, key } = textsOf(typeof ssl === "string" ? parseJson(ssl) : ssl);
    return { database: schema || undefined, extra: { sslrootcert: ca, sslcert: cert, sslkey: key } };
  },
  trino: ({ schema }, { database, protocol, verify = "true", jwt__token: token }) => {
    const encryption = /^false$/i.test(verify) ? "require" : "verify-full";
    const sslrootcert = /^(true|false)$/i.test(verify) ? undefined : verify;
    const sslmode = protocol && (protocol === "https" ? encryption : "disable");
    return { ...namespaceOf(schema, database ?? "hive"), extra: { sslmode, sslrootcert, token } };
  },
  spark: ({ schema }, extra) => ({ database: schema || undefined, extra: { auth: extra.auth_mechanism } }),
  snowflake: ({ host, schema, password }, { account, region, database, private_key_file, private_key_content }) => {
    const key = private_key_file ?? private_key_content;
    return {
      host: account ? undefined : (host ?? undefined),
      ...namespaceOf(schema, database),
      extra: {
        account: account && region ? `${account}.${region}` : account,
        private_key: private_key_content,
        private_key_passphrase: (key && password) || undefined,
      },
    };
  },
};

/** The connection that `AIRFLOW_CONN_<ID>` defines, as a URI or as JSON. Throws a Refusal when it cannot be read. */
export function airflowConnection(
  id: string,
  env: Readonly<Record<string, string | undefined>>,
): ConnectionSettings | undefined {
  const variable = `AIRFLOW_CONN_${id.toUpperCase()}`;
  const value = env[variable]?.trim();
  if (!value) return undefined;
  const isJson = value.startsWith("{");
  const record = recordSchema.safeParse(isJson ? parseJson(value) : recordOfUri(value)).data;
  if (!record) {
    const shape = isJson ? "must be a JSON object with conn_type, and text for host, login and password" : URL_HINT;
    throw invalidConnection(id, `${variable} ${shape}`);
  }
  const type = record.conn_type.startsWith("http") ? undefined : engineOfScheme(record.conn_type);
  if (!type) throw invalidConnection(id, `${variable} has the type "${record.conn_type}", which is not supported`);
  return settingsOf(id, type, record);
}

function settingsOf(id: string, type: Engine, record: AirflowRecord): ConnectionSettings {
  const given = textsOf(record.extra);
  const { extra: translated, ...placed } = PROVIDERS[type](record, given);
  // The other extras are meant for Airflow's own hooks.
  const options = Object.entries({ ...given, ...textsOf(translated) }).filter(([name]) =>
    ENGINE_OPTIONS[type].includes(name),
  );
  return {
    id,
    type,
    protected: false,
    host: record.host || undefined,
    port: portNumber(id, record.port ?? undefined),
    user: record.login || undefined,
    password: record.password || undefined,
    options: Object.fromEntries(options),
    ...placed,
  };
}

/** On an engine with both levels, Airflow's `schema` is one. A URL written for another client has both in its path. */
function namespaceOf(path: string | null | undefined, database: string | undefined): Translation {
  const [schema, named] = (path ?? "").split("/").reverse();
  return { database: named || database, schema: schema || undefined };
}

function recordOfUri(uri: string): unknown {
  const parts = splitUrl(uri);
  if (!parts) return undefined;
  const { scheme, host, port, user, password, path, query } = parts;
  const pairs = Object.fromEntries(new URLSearchParams(query));
  const isAbsoluteFile = engineOfScheme(scheme) === "sqlite" && host === undefined && path !== undefined;
  const schema = isAbsoluteFile ? path.replace(/^\/?/, "/") : path;
  return { conn_type: scheme, host, port, login: user, password, schema, extra: pairs.__extra__ ?? pairs };
}

/** The plain values, without the `extra__snowflake__` that older Airflow puts before a name. */
function textsOf(values: unknown): Record<string, string> {
  const entries = Object.entries(extraSchema.safeParse(values).data ?? {});
  return Object.fromEntries(
    entries
      .filter(([, value]) => value !== "" && ["string", "number", "boolean"].includes(typeof value))
      .map(([name, value]) => [settingName(name.replace(/^extra__[a-z]+__/, "")), String(value)]),
  );
}

/** The parser's own message is dropped, since it quotes the text and so the password. */
function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
