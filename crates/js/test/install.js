// Installs the packed tarball in an empty folder, as a user would.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../../tests/browser/server.js";

export function install() {
  const { version } = JSON.parse(readFileSync(join(ROOT, "crates/js/package.json")));
  const folder = mkdtempSync(join(tmpdir(), "riskglass-npm-"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "entry.js"), 'export * from "riskglass";');
  const tarball = join(ROOT, "target", `riskglass-${version}.tgz`);
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], { cwd: folder });
  return folder;
}
