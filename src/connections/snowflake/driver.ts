import { isIP } from "node:net";
import path from "node:path";
import type { ConnectionOptions } from "snowflake-sdk";
import { invalidConnection } from "../../config/connection-url";
import { LoginRefused, type Driver } from "../driver";
import { connectLink } from "./link";
import { logIn } from "./wire";

const DOMAIN = /\.snowflakecomputing\.(com|cn)$/;

type Options = Readonly<Record<string, string | undefined>>;

export const snowflake: Driver = (settings, { root }) => {
  const { id, user, database, schema } = settings;
  const options: Options = settings.options ?? {};
  const named = (settings.host ?? options.account)?.toLowerCase();
  if (!named) throw invalidConnection(id, "it needs an account, as its host or as the option account");
  // A URL has the account where others have the host.
  const isAddress =
    (settings.port ?? 443) !== 443 || options.account !== undefined || named === "localhost" || isIP(named) > 0;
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
    connect(password) {
      const proof =
        proofOf(options, root) ?? (password && { password, authenticator: options.authenticator?.toUpperCase() });
      if (!proof) return Promise.reject(new LoginRefused("it needs a password, a private key or a token"));
      return connectLink(() => logIn({ ...target, ...proof }), target);
    },
  };
};

/** How the user proves who they are, when not by password. */
function proofOf(options: Options, root: string): Partial<ConnectionOptions> | undefined {
  const { token, private_key: privateKey, private_key_file: file, authenticator } = options;
  if (token) return { token, authenticator: authenticator?.toUpperCase() ?? "OAUTH" };
  if (!privateKey && !file) return undefined;
  const privateKeyPath = file && path.resolve(root, file);
  return { authenticator: "SNOWFLAKE_JWT", privateKey, privateKeyPath, privateKeyPass: options.private_key_passphrase };
}
