// Times training in Studio, on a table and a recipe, with a number of workers. With `whole`, it is
// from pressing Train to the result. Otherwise it is the first job of a new worker: binning, and
// one EBM on every row.

import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";
import { serve } from "./server.js";
import { Studio } from "./studio.js";

const [table, recipe, workers, whole] = process.argv.slice(2);
const site = await serve();
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
const studio = await Studio.open(page, site);
await studio.give({ "table.csv": readFileSync(table), "recipe.toml": recipe });
await studio.confirmButton.click();
await studio.choose("Workers", workers);

const milliseconds = await page.getByRole("button", { name: "Train" }).evaluate((button, whole) => {
  const timeUntil = (target, event) => {
    const start = performance.now();
    return new Promise((resolve) => target.addEventListener(event, () => resolve(performance.now() - start)));
  };
  const firstJob = new Promise((resolve) => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      if (new TextDecoder().decode(message.slice(0, 20)).includes("RunJob")) resolve(timeUntil(this, "message"));
      post.call(this, message);
    };
  });
  button.click();
  return whole ? timeUntil(window, "hashchange") : firstJob;
}, whole, { timeout: 0 });
console.log(milliseconds / 1000);
await browser.close();
site.close();
