// The calculator's main path, a download and the single file in Mozilla's own Firefox, which Playwright cannot drive.

import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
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

test("in Firefox, Studio downloads one HTML file, which opens from disk and gives the command line's risk", async ({ site, cli }, info) => {
  const folder = info.outputPath("downloads");
  mkdirSync(folder, { recursive: true });
  const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": folder };
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: findFirefox(), extraPrefsFirefox });
  try {
    const page = await browser.newPage();
    await page.goto(`${site.url}#/studio`);
    await (await page.waitForSelector("input[type=file]:enabled")).uploadFile(SHIPPED);
    await page.locator("::-p-text(Go on to publish)").click();
    await page.locator("button[aria-disabled=false]::-p-text(Download .html)").click();
    const file = join(folder, "death-in-hospital.html");
    await expect.poll(() => readdirSync(folder)).toEqual(["death-in-hospital.html"]);
    await expect.poll(() => readFileSync(file, "utf8").trimEnd().slice(-7)).toBe("</html>");

    const { risk } = firstRecord(cli(["predict", SHIPPED, "p.csv"], { "p.csv": patientTable({ age: 74, crea: 2.4 }) }));
    const fromDisk = await browser.newPage();
    await fromDisk.goto(`${pathToFileURL(file).href}#/?in.age=74&in.crea=2.4`);
    const gauge = await fromDisk.waitForSelector('canvas[aria-label^="Gauge"]');
    await expect.poll(() => gauge.evaluate((it) => it.ariaLabel)).toContain(`needle at ${Math.round(100 * risk)}%`);
  } finally {
    await browser.close();
  }
});
