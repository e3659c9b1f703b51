// The calculator's main path in Mozilla's own Firefox, which Playwright cannot drive.

import puppeteer from "puppeteer-core";
import { findFirefox } from "./browsers.js";
import { expect, firstRecord, patientTable, SHIPPED, test } from "./support.js";

test("in Firefox, a patient gets the command line's range and waterfall", async ({ site, cli }) => {
  const files = { "p.csv": patientTable({ dzgroup: "Cirrhosis", age: 74, crea: 2.4 }) };
  const row = firstRecord(cli(["predict", SHIPPED, "p.csv"], files));
  const { output, values } = JSON.parse(cli(["explain", SHIPPED, "p.csv"]));
  const percent = (share, digits = 0) => (100 * share).toFixed(digits);

  const browser = await puppeteer.launch({ browser: "firefox", executablePath: findFirefox() });
  try {
    const [page, errors] = [await browser.newPage(), []];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(site.url);
    const find = (role, name) => page.waitForSelector(`::-p-aria([name="${name}"][role="${role}"])`);
    const result = async () => (await find("status", "Risk")).evaluate((it) => it.textContent);
    const chart = (name) => page.$eval(`canvas[aria-label^="${name}"]`, (it) => [it.ariaLabel, it.toDataURL()]);

    await expect.poll(result).toContain("Nothing entered yet");
    await (await find("combobox", "Diagnosis")).type("Cirrhosis");
    for (const [label, text] of [["Age", "74"], ["Creatinine", "2,4"]]) {
      if (!(await page.$(`::-p-aria([name="${label}"][role="textbox"])`))) {
        await (await find("combobox", "Add an input")).type(`${label}\n`);
      }
      await (await find("textbox", label)).type(text);
    }
    await expect.poll(result).toContain(`${percent(row.risk_low)}–${percent(row.risk_high)}%`);
    await expect.poll(async () => (await chart("Waterfall"))[0]).toContain(`This patient ${percent(output, 1)}%`);
    const [described, drawn] = await chart("Waterfall");
    expect(described).toContain(`Creatinine +${percent(values.crea, 1)}`);
    expect((await chart("Gauge"))[0]).toContain(`needle at ${percent(row.risk)}%`);

    await (await find("combobox", "Example patient (invented)")).evaluate((menu) => {
      menu.selectedIndex = 1;
      menu.dispatchEvent(new Event("change", { bubbles: true }));
    });
    await expect.poll(result).toContain("Above the 26.7% threshold");
    await expect.poll(async () => (await chart("Waterfall"))[1] === drawn).toBe(false);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
