import path from "node:path";
import { runToEnd } from "./process";

/** Makes a certificate authority, and a server's certificate from it that is valid for `name`, such as "IP:127.0.0.1". */
export function makeCertificate(directory: string, label: string, name: string) {
  const [ca, caKey, cert, key] = ["ca.pem", "ca.key", "pem", "key"].map((end) =>
    path.join(directory, `${label}.${end}`),
  );
  const request = (subject: string, ...args: string[]) =>
    runToEnd("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", subject, ...args]);
  request(`/CN=${label} authority`, "-keyout", caKey, "-out", ca);
  const extensions = ["-addext", `subjectAltName=${name}`, "-addext", "basicConstraints=CA:FALSE"];
  request(`/CN=${label}`, "-keyout", key, "-out", cert, "-CA", ca, "-CAkey", caKey, ...extensions);
  return { ca, cert, key };
}
