// The browser half of the benchmark. Times the site's own worker on the rows that run.py wrote,
// from posting a patient to receiving the explanation.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { launchOptions } from "./browsers.js";
import { serve } from "./server.js";

const folder = process.argv[2];
const site = await serve();
site.files.set("browser.rgm", readFileSync(join(folder, "browser.rgm")));
site.files.set("blank.html", "<!doctype html>");
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
await page.goto(`${site.url}blank.html`);

const result = await page.evaluate(
  async (rows) => {
    const bytes = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());
    const start = "\nonmessage = ({ data }) => wasm_bindgen({ module_or_path: data });";
    const worker = new Worker(URL.createObjectURL(new Blob([await bytes("riskglass-worker.js"), start])));
    const next = () => new Promise((resolve, onerror) => Object.assign(worker, { onmessage: ({ data }) => resolve(data), onerror }));
    const send = (message) => (worker.postMessage(message), next());
    await send(await bytes("riskglass-worker_bg.wasm"));
    await send(await bytes("browser.rgm"));

    const [seconds, values] = [[], []];
    for (const row of rows) {
      const start = performance.now();
      const answer = await send(["Assess", { row: [row, null], scale: "Probability" }]);
      seconds.push((performance.now() - start) / 1000);
      values.push(answer.Ok[1].values);
    }
    return { seconds, values };
  },
  JSON.parse(readFileSync(join(folder, "rows.json"))),
);
console.log(JSON.stringify(result));
await browser.close();
site.close();
