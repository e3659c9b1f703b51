// What the specs share: a host for the built site, the calculator's controls, and the CLI.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { MODEL, ROOT, serve } from "./server.js";

export { expect, MODEL, ROOT };
export const SHIPPED = join(ROOT, "assets/models", MODEL);

class Calculator {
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
  site: async ({}, use) => {
    const site = await serve();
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
    const program = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/riskglass");
    const cli = (args, files = {}) => {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
      return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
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

export const pixels = (canvas) => canvas.evaluate((element) => element.toDataURL());
