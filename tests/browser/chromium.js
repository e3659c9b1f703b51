// Finds the browser. Run by itself, it only checks that there is one.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const folders = process.env.PATH.split(delimiter);
const executablePath =
  process.env.CHROMIUM ??
  NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

if (!executablePath) {
  console.error("The browser tests need Chromium: put it on PATH, or set CHROMIUM to its path.");
  process.exit(1);
}

export const launchOptions = { executablePath, args: ["--disable-gpu", "--disable-quic"] };
