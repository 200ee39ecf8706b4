import fs from "node:fs";
import path from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The name, version and licence of each package that one of these bundled files belongs to. */
export function licenceNotices(root, files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file.replace(/^\(disabled\):/, ""))?.[0] ?? []));
  const notices = [...folders].map((relative) => {
    const folder = path.join(root, relative);
    const {
      name,
      version,
      license = "see below",
    } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    const texts = fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
      .map((entry) => fs.readFileSync(path.join(folder, entry.name), "utf8").trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  return ["Tollkeeper bundles these packages.", ...new Set(notices.sort())].join(`\n\n${"=".repeat(80)}\n\n`) + "\n";
}
