// Times one job in Studio. Prints its seconds, and the tab's peak memory in MB.
//
//   read TABLE                    from choosing the file to its cells being read, and to the list of its
//                                 typed columns with their histograms
//   member TABLE RECIPE           binning and one EBM on every row, in a new worker and then again
//   train TABLE RECIPE WORKERS    from pressing Train to the result
//   score TABLE MODEL             from pressing Score to the saved file, with one worker

import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { launchOptions } from "./browsers.js";
import { serve } from "./server.js";
import { Studio } from "./studio.js";

const MEMBER_RUNS = 3;
const [job, table, other, workers = "1"] = process.argv.slice(2);
const site = await serve();
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage();
await page.addInitScript((value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }), Number(workers));
const studio = await Studio.open(page, site);

async function choose(path) {
  await page.getByLabel("Choose a file").setInputFiles(path);
  await studio.idle();
}

async function trainButton() {
  await choose(table);
  await studio.step("Open");
  await studio.give({ "recipe.toml": other });
  await studio.confirmButton.click();
  return page.getByRole("button", { name: "Train" });
}

// Notes in the page when `start` is next dispatched, and when each selector then first matches.
function watch([start, selectors]) {
  const started = new Promise((resolve) => addEventListener(start, resolve, { capture: true, once: true }));
  const matched = async (selector) => {
    const { timeStamp } = await started;
    await new Promise((resolve) => {
      const look = () => document.querySelector(selector) && resolve();
      new MutationObserver(look).observe(document.body, { childList: true, subtree: true, attributes: true });
    });
    return (performance.now() - timeStamp) / 1000;
  };
  window.seconds = Promise.all(selectors.map(matched));
}

async function timed(start, selectors, act) {
  await page.evaluate(watch, [start, selectors]);
  await act();
  return page.evaluate(() => window.seconds);
}

// Takes the worker from the page, and gives it the first job again and again.
async function firstJob(button, runs) {
  const post = Worker.prototype.postMessage;
  const [worker, message] = await new Promise((resolve) => {
    Worker.prototype.postMessage = function (sent) {
      if (sent[0] === "RunJob") resolve([this, sent]);
      else post.call(this, sent);
    };
    button.click();
  });
  const seconds = [];
  while (seconds.length < runs) {
    const start = performance.now();
    await new Promise((resolve) => post.call(Object.assign(worker, { onmessage: resolve }), message));
    seconds.push((performance.now() - start) / 1000);
  }
  return seconds;
}

const jobs = {
  read: () => timed("change", ["[aria-current][href$='review']", "[aria-label='Columns'] path[d^='M']"], () => choose(table)),
  member: async () => (await trainButton()).evaluate(firstJob, MEMBER_RUNS),
  async train() {
    const button = await trainButton();
    return timed("click", ["[aria-current][href$='evaluate']"], () => button.click());
  },
  async score() {
    await choose(other);
    await studio.step("Use");
    await choose(table);
    for (const name of [/^The range/, /contribution/]) await page.getByRole("checkbox", { name }).uncheck();
    const button = page.getByRole("button", { name: "Score to CSV" });
    await button.click({ trial: true });
    return timed("click", [".messages .note"], () => button.click());
  },
};

const seconds = await jobs[job]();
const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
const peak = ({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024;
const megabytes = Math.max(...processInfo.filter(({ type }) => type === "renderer").map(peak));
console.log(JSON.stringify({ seconds, megabytes }));
await browser.close();
site.close();
