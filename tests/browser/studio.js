// Studio's controls, for the specs and the benchmark.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, press, ROOT, test as base } from "./support.js";

export class Studio {
  constructor(page) {
    this.page = page;
    this.problem = page.getByRole("alert");
    this.guards = page.getByRole("region", { name: "Checks before training" });
    this.confirmButton = page.getByRole("button", { name: /^Confirm/ });
  }

  static async open(page, site) {
    await page.goto(`${site.url}#/studio`);
    const studio = new Studio(page);
    await studio.idle();
    return studio;
  }

  async idle() {
    await expect(this.page.getByRole("navigation", { name: "Steps" })).toBeVisible();
    await expect(this.page.locator("progress")).toHaveCount(0, { timeout: 100_000 });
  }

  step(name) {
    return this.page.getByRole("navigation", { name: "Steps" }).getByRole("link", { name }).click();
  }

  item(name) {
    return this.page.getByRole("listitem", { name, exact: true });
  }

  // `files` maps each name to its text or bytes.
  async give(files) {
    const picker = this.page.getByLabel("Choose a file");
    await expect(picker).toBeEnabled();
    const file = ([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await picker.setInputFiles(Object.entries(files).map(file));
    await this.idle();
  }

  choose(name, label, scope = this.page) {
    return scope.getByRole("combobox", { name, exact: true }).selectOption({ label });
  }

  async fill(values, scope = this.page) {
    for (const [name, text] of Object.entries(values)) {
      await scope.getByRole("textbox", { name, exact: true }).fill(text);
      await this.page.keyboard.press("Tab");
    }
  }

  // Unfolds a column's settings.
  async edit(name) {
    await press(this.page, `Edit ${name}`);
    return this.page.getByRole("region", { name: "Columns" }).getByRole("listitem", { name, exact: true });
  }

  async train(settings = { Members: "3" }) {
    await this.confirmButton.click();
    await this.fill(settings);
    await press(this.page, "Train");
    await expect(this.page).toHaveURL(/evaluate$/, { timeout: 100_000 });
    await this.idle();
  }

  async download(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return readFileSync(await download.path());
  }

  async publish(product) {
    await this.step("Publish");
    return this.download(this.page.getByRole("region", { name: product }).getByRole("button"));
  }
}

export const test = base.extend({ studio: async ({ page, site }, use) => use(await Studio.open(page, site)) });
export const fixture = (name) => readFileSync(join(ROOT, "tests/fixtures", name));
export const heading = (page) => page.getByRole("heading", { level: 1 });
