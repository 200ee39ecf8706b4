import path from "node:path";
import type { ConnectionOptions } from "snowflake-sdk";
import type { ConnectionSettings } from "../../model/connection";
import { LoginRefused, type Database, type Machine } from "../../model/driver";
import { dialectNamed } from "../../sql/dialect";
import { airflowNamespace, type EngineDefinition } from "../definition";
import { checkSql } from "./check-sql";
import { client } from "./client";
import { swap } from "./swap";
import { invalidConnection } from "../../wire/settings";
import { tables } from "./tables";

const DOMAIN = /\.snowflakecomputing\.(com|cn)$/;

type Options = Readonly<Record<string, string | undefined>>;

export const snowflake: EngineDefinition = {
  title: "Snowflake",
  schemes: ["snowflake"],
  options: [
    ...["connect_timeout", "account", "role", "warehouse", "authenticator", "token", "protocol"],
    ...["private_key", "private_key_file", "private_key_passphrase"],
  ],
  fields: ["host", "port", "user", "database", "schema"],
  dialect: dialectNamed("snowflake"),
  checkSql,
  client,
  swap,
  tables,
  fromAirflow(connection) {
    const { host, password, extra, configured } = connection;
    const { account, region, private_key_file, private_key_content } = extra;
    const isEncrypted = (configured.host ?? configured.options?.account) && configured.options?.protocol !== "http";
    const key = private_key_file ?? private_key_content;
    return {
      host: account ? undefined : host,
      ...airflowNamespace(connection),
      options: {
        account: account && region ? `${account}.${region}` : account,
        protocol: extra.protocol && isEncrypted ? "https" : undefined,
        private_key: private_key_content,
        private_key_passphrase: key && password,
      },
    };
  },
  lineageNamespace: ({ host = "" }) => `snowflake://${host.replace(/\.snowflakecomputing\.com$/, "")}`,
  lineageNamesDatabase: true,
  driver,
};

function driver(settings: ConnectionSettings, { root }: Machine): Database {
  const { id, user, database, schema } = settings;
  const options: Options = settings.options ?? {};
  const named = (settings.host ?? options.account)?.toLowerCase();
  if (!named) throw invalidConnection(id, "it needs an account, as its host or as the option account");
  // A URL has the account where others have the host.
  const isAddress =
    (settings.port ?? 443) !== 443 || options.account !== undefined || named === "localhost" || isIp(named);
  const isHost = DOMAIN.test(named) || (settings.host !== undefined && isAddress);
  const host = isHost ? named : `${named}.snowflakecomputing.com`;
  const port = settings.port ?? 443;
  const { protocol = "https", role, warehouse } = options;
  if (!["http", "https"].includes(protocol)) throw invalidConnection(id, "protocol must be https or http");

  const target = {
    account: (options.account ?? named).split(".")[0]!,
    accessUrl: `${protocol}://${host}${port === 443 ? "" : `:${port}`}`,
    username: user,
    ...{ database, schema, role, warehouse },
  };
  return {
    settings,
    identity: { engine: "snowflake", host, port, database, schema },
    hasLocks: false,
    account: user && !proofOf(options, root) ? { engine: "snowflake", host, port, user } : undefined,
    async connect(password) {
      const proof =
        proofOf(options, root) ?? (password && { password, authenticator: options.authenticator?.toUpperCase() });
      if (!proof) throw new LoginRefused("it needs a password, a private key or a token");
      const { logIn, connectLink } = await import("./runtime");
      return connectLink(() => logIn({ ...target, ...proof }), target);
    },
  };
}

function isIp(host: string): boolean {
  return /^\d+(\.\d+){3}$|:/.test(host);
}

/** How the user proves who they are, when not by password. */
function proofOf(options: Options, root: string): Partial<ConnectionOptions> | undefined {
  const { token, private_key: privateKey, private_key_file: file, authenticator } = options;
  if (token) return { token, authenticator: authenticator?.toUpperCase() ?? "OAUTH" };
  if (!privateKey && !file) return undefined;
  const privateKeyPath = file && path.resolve(root, file);
  return { authenticator: "SNOWFLAKE_JWT", privateKey, privateKeyPath, privateKeyPass: options.private_key_passphrase };
}
