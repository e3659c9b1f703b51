// Times training in Studio, on a table and a recipe, with a number of workers. It is from pressing
// Train to the result or, given a number of repeats, of one job: binning, and an EBM on every row.

import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { launchOptions } from "./chromium.js";
import { serve } from "./server.js";
import { Studio } from "./studio.js";

const [table, recipe, workers, repeats] = process.argv.slice(2);
const site = await serve();
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
const studio = await Studio.open(page, site);
await studio.give({ "table.csv": readFileSync(table), "recipe.toml": recipe });
await studio.confirmButton.click();
await studio.choose("Workers", workers);

function wholeRun(button) {
  const start = performance.now();
  button.click();
  return new Promise((resolve) => addEventListener("hashchange", () => resolve([performance.now() - start])));
}

// Takes the worker from the page, and gives it the first job again and again.
async function firstJob(button, repeats) {
  const post = Worker.prototype.postMessage;
  const [worker, job] = await new Promise((resolve) => {
    Worker.prototype.postMessage = function (message) {
      if (new TextDecoder().decode(message.slice(0, 20)).includes("RunJob")) resolve([this, message]);
      else post.call(this, message);
    };
    button.click();
  });
  const times = [];
  while (times.length < repeats) {
    const start = performance.now();
    await new Promise((resolve) => post.call(Object.assign(worker, { onmessage: resolve }), job));
    times.push(performance.now() - start);
  }
  return times;
}

const train = page.getByRole("button", { name: "Train" });
const times = await (repeats ? train.evaluate(firstJob, Number(repeats)) : train.evaluate(wholeRun));
console.log(JSON.stringify(times.map((milliseconds) => milliseconds / 1000)));
await browser.close();
site.close();
