// Times a first visit on a slow phone, until the first risk shows: 1.6 Mbit/s, 150 ms for a round
// trip, and a page that runs four times slower. Prints the seconds and the bytes for each compression.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions } from "./browsers.js";
import { DIST, serve } from "./server.js";

const VISITS = 3;
const NETWORK = { offline: false, latency: 150, downloadThroughput: 200_000, uploadThroughput: 90_000 };
const folder = process.argv[2] ?? DIST;
const names = readdirSync(folder).filter((name) => name.includes(".") && !/studio|converter/.test(name));

async function visit(encoding) {
  const site = await serve(folder);
  for (const name of names.filter((name) => !name.endsWith(".br"))) {
    const hasBrotli = encoding === "br" && names.includes(`${name}.br`);
    site.files.set(name, hasBrotli ? readFileSync(join(folder, `${name}.br`)) : gzipSync(readFileSync(join(folder, name))));
    site.encodings.set(name, hasBrotli ? "br" : "gzip");
  }
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage({ serviceWorkers: "block" });
  const devices = await page.context().newCDPSession(page);
  await devices.send("Network.emulateNetworkConditions", NETWORK);
  await devices.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await page.goto(site.url, { waitUntil: "commit" });
  const shown = await page.waitForFunction(() => document.querySelector(".result .figure")?.textContent.includes("%") && performance.now());
  const seconds = (await shown.jsonValue()) / 1000;
  const bytes = site.requests.reduce((sum, request) => sum + (request.bytes?.length ?? 0), 0);
  await browser.close();
  site.close();
  return { seconds, bytes };
}

const results = { gzip: [], br: [] };
for (const [encoding, visits] of Object.entries(results)) {
  while (visits.length < VISITS) visits.push(await visit(encoding));
}
console.log(JSON.stringify(results));
