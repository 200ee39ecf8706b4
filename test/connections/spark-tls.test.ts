import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { airflowConnection } from "../../src/config/airflow-connection";
import { spreadUrl } from "../../src/config/connection-url";
import { openConnection } from "../../src/connections/open";
import { sslModeFor } from "../../src/engines/spark/tls";
import { scratch } from "../support/scratch";
import { makeCertificate } from "../support/servers/certificates";

const settings = (url) => ({ id: "lake", type: "spark", protected: false, url });

test.each([
  ["spark://lake.test", "pw", "verify-full"],
  ["spark://127.0.0.1.lake.test", "pw", "verify-full"],
  ["spark://lake.test", undefined, "disable"],
  ["spark://lake.test?sslmode=disable", "pw", "disable"],
  ["spark://lake.test?sslmode=require", "pw", "require"],
  ["spark://LOCALHOST", "pw", "disable"],
  ["spark://[::1]", "pw", "disable"],
  ["jdbc:hive2://127.0.0.1/default;ssl=true", undefined, "verify-full"],
])("%s with the password %s has the sslmode %s", (url, password, mode) => {
  expect(sslModeFor(spreadUrl(settings(url)), password)).toBe(mode);
});

test("ssl=true counts in Airflow's variable too", () => {
  const given = airflowConnection("lake", { AIRFLOW_CONN_LAKE: "hive2://localhost/default;ssl=true" });
  expect(sslModeFor(given, undefined)).toBe("verify-full");
});

/** Tries to log in to a server that only listens, and gives what it heard. */
async function logIn(createServer, properties = "") {
  let heard = "";
  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.on("data", (data) => (heard += data.toString("latin1")).length > 15 && socket.destroy());
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `jdbc:hive2://127.0.0.1:${server.address().port}/default;user=ann;password=s3cret;ssl=true${properties}`;
  const connection = openConnection(settings(url), { root: ".", env: {} });
  const error = await connection.acquire().catch((refusal) => refusal.message);
  await connection.close();
  return { heard, error };
}

test("with ssl=true the password goes only to a server whose certificate is trusted", async () => {
  const { ca, cert, key } = makeCertificate(scratch(), "lake", "IP:127.0.0.1");
  const secure = (listener) => tls.createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) }, listener);
  expect((await logIn(secure, `;sslrootcert=${ca}`)).heard).toContain("s3cret");
  expect(await logIn(secure)).toEqual({ heard: "", error: expect.stringContaining("certificate") });
  expect(await logIn(net.createServer)).toEqual({
    heard: expect.not.stringContaining("s3cret"),
    error: expect.stringContaining("does not answer in TLS"),
  });
});
