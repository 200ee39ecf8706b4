import type { Target } from "./runtime";
import type { ConnectionSettings } from "../../model/connection";
import type { Database, Machine } from "../../model/driver";
import { messageOf } from "../../model/refusal";
import { dialectNamed } from "../../sql/dialect";
import type { EngineDefinition } from "../definition";
import { checkSql } from "./check-sql";
import { client } from "./client";
import { postgresStore } from "./store";
import { swap } from "./swap";
import { passwordOnFile } from "./pgpass";
import { portNumber } from "../../wire/settings";
import { sslModeOf, TLS_OPTIONS, tlsOptions } from "../../wire/tls";
import { tables } from "./tables";

const SOCKET_DIRECTORY = "/var/run/postgresql";

const OPTION_VARIABLES = {
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  connect_timeout: "PGCONNECT_TIMEOUT",
  application_name: "PGAPPNAME",
  options: "PGOPTIONS",
  channel_binding: "PGCHANNELBINDING",
};

/** What makes libpq try again without TLS when it is only preferred. */
const TLS_DECLINED = /does not support SSL|pg_hba\.conf.*SSL/;

export const postgres: EngineDefinition = {
  title: "PostgreSQL",
  schemes: ["postgres", "postgresql"],
  options: [...TLS_OPTIONS, "connect_timeout", "application_name", "options", "channel_binding"],
  passwordVariable: "PGPASSWORD",
  fields: ["host", "port", "user", "database", "schema"],
  // PGDATABASE or the user's name may choose it.
  impliesDatabase: true,
  dialect: dialectNamed("postgres"),
  checkSql,
  client,
  swap,
  store: { onServer: postgresStore },
  tables,
  defaultOptions: (_, env) => optionsInVariables(env),
  fromAirflow: ({ schema, extra, configured }) => ({
    database: schema ?? extra.database ?? configured.database,
    schema: configured.schema,
    // Of two values for one setting, the server takes the later.
    options: { options: [configured.options?.options, extra.options].filter(Boolean).join(" ") },
  }),
  lineageNamesDatabase: true,
  driver,
};

function driver(given: ConnectionSettings, machine: Machine): Database {
  const settings = withDefaults(given, machine);
  const { host, port, user, database, schema = "public", options } = settings;
  let sslMode = host.startsWith("/") ? "disable" : sslModeOf(settings, "prefer");

  const configOf = (password: string | undefined): Target => ({
    host,
    port,
    user,
    database,
    password,
    requiresBinding: options.channel_binding === "require",
    ssl: tlsOptions(sslMode, settings, machine) ?? false,
    enableChannelBinding: options.channel_binding !== "disable",
    application_name: options.application_name ?? "tollkeeper",
    options: startupOptions(settings),
    keepAlive: true,
    keepAliveInitialDelayMillis: 60_000,
  });

  return {
    settings,
    identity: { engine: "postgres", host, port, database, schema, ...searchPathOf(settings) },
    hasLocks: true,
    account: { engine: "postgres", host, port, user },
    async connect(password, signal) {
      const { connectLink } = await import("./runtime");
      const mayFallBack = sslMode === "prefer";
      try {
        return await connectLink(configOf(password), signal);
      } catch (error) {
        if (!mayFallBack || !TLS_DECLINED.test(messageOf(error))) throw error;
        const link = await connectLink({ ...configOf(password), ssl: false }, signal);
        sslMode = "disable";
        return link;
      }
    },
  };
}

type Complete = ConnectionSettings & Required<Pick<ConnectionSettings, "host" | "port" | "user" | "options">>;

/** Fills the gaps as libpq does. */
function withDefaults(settings: ConnectionSettings, machine: Machine): Complete {
  const { env } = machine;
  const host = settings.host || env.PGHOST || (machine.exists(SOCKET_DIRECTORY) ? SOCKET_DIRECTORY : "localhost");
  const user = settings.user || env.PGUSER || machine.userName();
  const port = settings.port ?? portNumber(settings.id, env.PGPORT) ?? 5432;
  const database = settings.database || env.PGDATABASE || user;
  const account = [host === SOCKET_DIRECTORY ? "localhost" : host, String(port), database, user];
  return {
    ...settings,
    host: host.startsWith("/") ? host : host.toLowerCase(),
    port,
    user,
    password: settings.password || env.PGPASSWORD || passwordOnFile(account, machine),
    database,
    options: { ...optionsInVariables(env), ...settings.options },
  };
}

function optionsInVariables(env: Machine["env"]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(OPTION_VARIABLES).flatMap(([option, variable]) => (env[variable] ? [[option, env[variable]]] : [])),
  );
}

/** A setting given at start-up is what RESET and DISCARD go back to. */
function startupOptions({ schema, options }: Complete): string {
  const searchPath = schema && `-c search_path="${schema.replaceAll('"', '""').replace(/[\\\s]/g, "\\$&")}"`;
  return [options.options, searchPath].filter(Boolean).join(" ");
}

/** The `search_path` that the start-up options set. A `schema` comes after them, and so wins. */
function searchPathOf({ schema, options }: Complete): { searchPath?: string } {
  const settings = (options.options ?? "").matchAll(/(?:^|\s)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)/gi);
  const written = [...settings].at(-1)?.[1]?.replace(/\\(.)/g, "$1");
  if (schema || written === undefined) return {};
  const names = [...written.matchAll(/"((?:[^"]|"")*)"|[^\s,]+/g)];
  return { searchPath: names.map(([bare, quoted]) => quoted ?? bare.toLowerCase()).join() };
}
