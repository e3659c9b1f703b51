// Times each keystroke in the calculator, from the key going down to the end of the frame in which
// both the gauge and the waterfall have been redrawn. Also lists the main thread's long tasks.

import { chromium } from "@playwright/test";
import { launchOptions } from "./browsers.js";
import { DIST, MODEL, serve } from "./server.js";

const KEYSTROKES = 60;
const PATIENTS = { "all inputs": 1, "3 inputs": 3 };

function instrument() {
  window.longTasks = [];
  const record = (list) => longTasks.push(...list.getEntries().map(({ duration }) => duration));
  new PerformanceObserver(record).observe({ type: "longtask", buffered: true });

  window.nextRedraw = () =>
    new Promise((resolve) => {
      let start;
      const waiting = new Set(document.querySelectorAll("canvas[aria-label^=Gauge], canvas[aria-label^=Waterfall]"));
      addEventListener("keydown", ({ timeStamp }) => (start = timeStamp), { once: true });
      // Drawing a chart sets its bitmap's width.
      const observer = new MutationObserver((changes) => {
        changes.forEach(({ target }) => waiting.delete(target));
        if (waiting.size) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      });
      waiting.forEach((canvas) => observer.observe(canvas, { attributeFilter: ["width"] }));
    });
}

const site = await serve(DIST, process.argv[2] ?? MODEL);
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1280, height: 1200 } });
const longTasks = {};
async function noteLongTasks(name) {
  await page.waitForTimeout(1500);
  longTasks[name] = await page.evaluate(() => window.longTasks.splice(0));
}

await page.addInitScript(instrument);
await page.goto(site.url);
await page.getByRole("status", { name: "Risk" }).waitFor();
await noteLongTasks("loading");

const keystrokes = {};
for (const [name, index] of Object.entries(PATIENTS)) {
  await page.getByLabel("Example patient").selectOption({ index });
  const field = page.getByLabel("Creatinine", { exact: true });
  keystrokes[name] = [];
  for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
    await field.selectText();
    await page.waitForTimeout(100);
    await page.evaluate(() => void (window.redraw = nextRedraw()));
    await page.keyboard.press(String(1 + (stroke % 8)));
    keystrokes[name].push(await page.evaluate(() => redraw));
  }
}
await noteLongTasks("typing");
for (const name of ["Model", "Learn"]) {
  await page.getByRole("link", { name }).click();
  await noteLongTasks(`opening ${name}`);
}
console.log(JSON.stringify({ keystrokes, longTasks }));
await browser.close();
site.close();
