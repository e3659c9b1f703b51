// What the specs share: a host for the built site, the calculator's controls, and the CLI.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { DIST, MODEL, ROOT, serve } from "./server.js";

export { expect, MODEL, ROOT };
export const PROGRAM = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/riskglass");
export const SHIPPED = join(ROOT, "assets/models", MODEL);

export class Calculator {
  constructor(page) {
    this.page = page;
    this.result = page.getByRole("status", { name: /^(Risk|Score)$/ });
    this.gauge = page.getByRole("img", { name: /^Gauge/ });
    this.waterfall = page.getByRole("img", { name: /^Waterfall/ });
    this.picker = page.getByRole("combobox", { name: "Add an input" });
  }

  field(label) {
    return this.page.getByRole("region", { name: "Patient" }).getByLabel(label, { exact: true });
  }

  async enter(values) {
    await this.result.waitFor();
    for (const [label, value] of Object.entries(values)) {
      const field = this.field(label);
      if (!(await field.count())) {
        await this.picker.fill(label);
        await this.page.getByRole("option", { name: label, exact: true }).click();
      }
      const isMenu = await field.evaluate((element) => element.tagName === "SELECT");
      await (isMenu ? field.selectOption({ label: value }) : field.fill(value));
    }
    await this.settled();
  }

  async example(index) {
    await this.page.getByLabel("Example patient").selectOption({ index });
    await this.settled();
  }

  async settled() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await expect(this.result).toHaveAttribute("aria-busy", "false");
  }
}

export const test = base.extend({
  // Most specs are about one calculator, and have a site with no other.
  hasCatalogue: [false, { option: true }],
  site: async ({ hasCatalogue }, use) => {
    const site = await serve(DIST, hasCatalogue ? undefined : MODEL);
    await use(site);
    site.close();
  },

  // Any uncaught error, and so any panic, fails the test.
  page: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },

  // Opens the site, with another model's bytes if given.
  open: async ({ page, site }, use) => {
    await use(async (model) => {
      if (model) site.files.set(MODEL, model);
      await page.goto(site.url);
      const calculator = new Calculator(page);
      await calculator.settled();
      return calculator;
    });
  },

  calculator: async ({ open }, use) => use(await open()),

  // Runs `riskglass` in the test's own folder, after writing `files` there.
  cli: async ({}, use, { outputDir: cwd }) => {
    mkdirSync(cwd, { recursive: true });
    const cli = (args, files = {}) => {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
      return execFileSync(PROGRAM, args, { cwd, encoding: "utf8", stdio: "pipe" });
    };
    cli.read = (name) => readFileSync(join(cwd, name));
    await use(cli);
  },
});

// A table of one SUPPORT patient, blank but for `values`.
export function patientTable(values) {
  const header = readFileSync(join(ROOT, "assets/data/support2.csv"), "utf8").split("\n", 1)[0];
  return `${header}\n${header.split(",").map((name) => values[name] ?? "")}\n`;
}

// The first row of CSV that has no quoted cells.
export function firstRecord(csv) {
  const [names, cells] = csv.split("\n").map((line) => line.split(","));
  return Object.fromEntries(names.map((name, index) => [name, cells[index]]));
}

export const CIRRHOSIS = { Diagnosis: "Cirrhosis", Age: "74", Creatinine: "2.4" };

export const goTo = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const numbersIn = (text) => text.replaceAll("−", "-").replace(/(\d),(\d)/g, "$1$2").match(/-?\d+(\.\d+)?/g).map(Number);

// The rows of a table, each as the text of its cells.
export async function rowsOf(table) {
  await table.locator("tbody tr").first().waitFor();
  const read = (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent));
  return table.locator("tbody tr").evaluateAll(read);
}

// Unfolds the table that comes with a chart.
export async function tableOfChart(page, title) {
  await page.getByLabel(`Table of ${title}`, { exact: true }).click();
  return rowsOf(page.getByRole("table", { name: title, exact: true }));
}

// A model of two small EBMs from interpret. It has no recipe, labels or outcomes.
export function importedModel(cli) {
  const fixture = (name) => join(ROOT, "tests/fixtures/interpret", name);
  const members = [fixture("model0.json"), fixture("model1.json")];
  cli(["import", ...members, "--data", fixture("train.csv"), "--combine", "max", "-o", "m.rgm"]);
  return cli.read("m.rgm");
}

// Waits until the service worker holds a model, of this size if one is given.
export async function keptOffline(page, size) {
  const keptSize = async (name) => (await (await caches.match(name))?.blob())?.size;
  await expect.poll(() => page.evaluate(keptSize, MODEL)).toEqual(size ?? expect.any(Number));
}

export const pixels = (canvas) => canvas.evaluate((element) => element.toDataURL());

// Once `ready` shows, checks that axe finds no fault and that the page does not scroll sideways.
export async function audit(page, ready) {
  await expect(ready.first()).toBeVisible();
  // A chart has its size once it has been drawn.
  await expect(page.locator("canvas:not([width]), canvas[width='0']")).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page }).options({ rules: { "target-size": { enabled: true } } }).analyze();
  expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width);
}
