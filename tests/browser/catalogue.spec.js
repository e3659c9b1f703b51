// A site of several calculators, and one patient across them.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { serve } from "./server.js";
import { heading, Studio } from "./studio.js";
import { audit, Calculator, expect, goTo, press, ROOT, test } from "./support.js";

test.use({ hasCatalogue: true });

const MODELS = `${ROOT}/assets/models`;
const LISTINGS = JSON.parse(readFileSync(`${MODELS}/catalogue.json`, "utf8"));
const region = (page, name) => page.getByRole("region", { name, exact: true });

async function switchTo(page, words, title) {
  await page.getByRole("combobox", { name: "Find a calculator" }).fill(words);
  await page.getByRole("listbox", { name: "Calculators" }).getByRole("option").first().click();
  await expect(heading(page)).toContainText(title);
  await new Calculator(page).settled();
}

test("the site opens on intensive care, loads no other model, and has an example one tap away", async ({ calculator, page, site }) => {
  await expect(heading(page)).toHaveText("Death in intensive care patients");
  await expect(page.getByText("Enter valid values").filter({ visible: true })).toHaveCount(0);
  await press(page, "Try an example");
  await expect(calculator.waterfall).toHaveAccessibleName(/Glasgow Coma Scale \+/);
  await expect(region(page, "Where it was tested")).toContainText("set B, 4,000 patients");
  await page.evaluate(() => navigator.serviceWorker.ready);
  expect([...new Set(site.requests.map(({ name }) => name).filter((name) => /rgm|catalogue/.test(name)))]).toEqual(["icu.rgm"]);
});

test("a value is carried and converted only where it is the same measurement, and never sent", async ({ calculator, page, site, context }) => {
  await calculator.enter({ Age: "73.19", "Urea (BUN)": "28.01", "Systolic pressure": "88.46", "Heart rate": "117" });
  await switchTo(page, "curb", "Death with pneumonia");
  await expect(page).toHaveURL(/#\/m\/curb-65$/);
  for (const [label, value] of [["Age", "73.19"], ["Urea (BUN)", "10"], ["Systolic pressure", "88.46"]]) {
    await expect(calculator.field(label)).toHaveValue(value);
    await expect(calculator.field(label)).toHaveAccessibleDescription(/Carried over from “Death in intensive care/);
  }
  await calculator.enter({ Age: "70.57", "Urea (BUN)": "" });
  await expect(calculator.field("Age")).not.toHaveAccessibleDescription(/Carried/);

  // A pressure in an acute illness is not the one of a routine visit.
  await switchTo(page, "framingham", "Cardiovascular disease");
  await expect(calculator.field("Age")).toHaveValue("70.57");
  await expect(calculator.field("Systolic pressure")).toHaveValue("");

  await switchTo(page, "intensive", "intensive care");
  for (const [label, value] of [["Age", "70.57"], ["Heart rate", "117"], ["Urea (BUN)", ""]]) {
    await expect(calculator.field(label)).toHaveValue(value);
  }
  const sent = JSON.stringify([site.requests.map(({ url, headers, body }) => [url, headers, body]), await context.storageState({ indexedDB: true })]);
  expect(sent).not.toMatch(/73\.19|28\.01|88\.46|70\.57/);
});

test("an example is never mixed with the reader's patient, and Clear reaches every calculator", async ({ calculator, page }) => {
  await calculator.enter({ Age: "40", "Heart rate": "117" });
  await switchTo(page, "kfre", "Kidney failure");
  await calculator.example(1);
  await switchTo(page, "intensive", "intensive care");
  await expect(calculator.field("Age")).toHaveValue("58");
  await expect(page.getByText("1 of 15 entered")).toBeVisible();
  await page.getByRole("button", { name: /^Undo/ }).click();
  await expect(calculator.field("Heart rate")).toHaveValue("117");
  await switchTo(page, "kfre", "Kidney failure");
  await expect(calculator.field("Age")).toHaveValue("40");
  await expect(calculator.field("eGFR")).toHaveValue("");
  await press(page, "Clear");
  await page.goBack();
  await expect(heading(page)).toContainText("intensive care");
  await expect(calculator.result).toContainText("Nothing entered yet");
});

test("a link opens its own calculator, even one from before there were several", async ({ calculator, page, site }) => {
  await page.goto(`${site.url}#/?shared=1&in.dzgroup=Cirrhosis&in.age=74&in.crea=2.4&model=0123456789ab`);
  await expect(heading(page)).toHaveText("Death in hospital");
  await expect(calculator.field("Creatinine")).toHaveValue("2.4");
  await expect(page.getByText("made with another model")).toBeVisible();

  await switchTo(page, "kidney", "Kidney failure");
  await calculator.enter({ eGFR: "21" });
  await press(page, "Share");
  const link = await page.getByLabel("Link to this patient").inputValue();
  for (const address of [link, link.replace("m/kfre", "")]) {
    await page.goto("about:blank");
    await page.goto(address);
    await expect(calculator.field("eGFR")).toHaveValue("21");
    await expect(calculator.field("Age")).toHaveValue("74");
    await expect(page.getByText("This link")).toHaveCount(0);
  }
  await goTo(page, "Model");
  await page.reload();
  await expect(heading(page)).toHaveText("Kidney failure within 5 years");
  await page.goto(`${site.url}#/m/unknown`);
  await expect(page.getByRole("alert")).toContainText("404");
  await switchTo(page, "curb", "pneumonia");
});

test("one action keeps every calculator offline, on later visits too", async ({ calculator, page, site }) => {
  await goTo(page, "Catalogue");
  await press(page, "Keep all offline");
  await expect(page.getByText("All of them work offline")).toBeVisible();
  await page.reload();
  await expect(page.getByText("All of them work offline")).toBeVisible();
  site.close();
  await page.reload();
  for (const { title } of LISTINGS) {
    await page.getByRole("link", { name: title, exact: true }).click();
    await expect(page).toHaveTitle(new RegExp(`^${title} · Calculator`));
    await calculator.example(1);
    await expect(calculator.waterfall).toBeVisible();
    await goTo(page, "Catalogue");
  }
});

test("the site can be installed", async ({ calculator, context }) => {
  const session = await context.newCDPSession(calculator.page);
  const { errors, manifest } = await session.send("Page.getAppManifest");
  expect([errors, manifest.name, manifest.display]).toEqual([[], "riskglass", "kStandalone"]);
  const width = await calculator.page.evaluate(async (url) => (await createImageBitmap(await (await fetch(url)).blob())).width, manifest.icons[0].url);
  expect(width).toBe(512);
});

test("a band is named only when the whole range is in it, and the summary says the same", async ({ calculator, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await switchTo(page, "curb", "pneumonia");
  await calculator.enter({ Age: "82" });
  await expect(region(page, "Risk bands")).toContainText("The band is not settled");
  await calculator.example(1);
  await expect(region(page, "Risk bands")).toContainText("Band: High, 3 to 5 points.");
  await press(page, "About New confusion");
  await expect(page.getByText("New disorientation in person")).toBeVisible();
  await press(page, "Copy summary");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const summary = await page.evaluate(() => navigator.clipboard.readText());
  for (const words of ["within 30 days · CURB-65", "Risk 22%", "3 points.", "Band: High", "Urea (BUN) 9.4 mmol/L", "Not a medical device"]) {
    expect(summary).toContain(words);
  }
  await switchTo(page, "kfre", "Kidney failure");
  await calculator.example(1);
  await page.getByLabel("Horizon").fill("0");
  await expect(region(page, "Risk bands")).toContainText("These bands are for the risk within 5 years.");
});

test.describe("on a projector", () => {
  test.use({ viewport: { width: 1280, height: 720 } });

  for (const { id } of LISTINGS) {
    test(`each lesson that is offered for ${id} has a finding, and fits`, async ({ page, site }) => {
      await page.goto(`${site.url}#/m/${id}/learn/1`);
      const lessons = page.getByRole("navigation", { name: "Lessons" }).getByRole("link");
      await expect(lessons.nth(3)).toBeVisible();
      for (const lesson of await lessons.all()) {
        await lesson.click();
        await expect(lesson).toHaveAttribute("aria-current", "step");
        await expect(page.locator(".finding")).toContainText(/\d/);
        await expect(page.locator(".learn")).not.toContainText("NaN");
        await expect(page.locator("canvas:not([width])")).toHaveCount(0);
        await expect(page.locator(".learn")).toBeInViewport({ ratio: 1 });
      }
    });
  }
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("no new part has an axe violation or scrolls sideways", async ({ calculator, page }) => {
      test.slow();
      await page.getByRole("combobox", { name: "Find a calculator" }).click();
      await audit(page, page.getByRole("option", { name: /^Kidney/ }));
      await calculator.enter({ Age: "82" });
      await switchTo(page, "curb", "pneumonia");
      await press(page, "About New confusion");
      await audit(page, calculator.waterfall);
      await calculator.example(1);
      await audit(page, calculator.waterfall);
      await goTo(page, "Catalogue");
      await audit(page, page.getByRole("article"));
    });
  });
}

test("several models export as a folder and as one file", async ({ page, cli }, info) => {
  const files = { "Kidney (2016).rgm": readFileSync(`${MODELS}/kfre.rgm`) };
  const models = ["Kidney (2016).rgm", `${MODELS}/framingham.rgm`];
  cli(["export", `${MODELS}/curb-65.rgm`, ...models, "-o", "site"], files);
  // An export replaces an earlier one whole.
  cli(["export", ...models, "-o", "site"]);
  cli(["export", ...models, "-o", "one.html"]);
  expect(readdirSync(info.outputPath("site")).filter((name) => name.endsWith(".rgm"))).toEqual(["framingham.rgm", "kidney-2016.rgm"]);
  const host = await serve(info.outputPath("site"));
  for (const url of [host.url, pathToFileURL(info.outputPath("one.html")).href]) {
    await page.goto(url);
    const calculator = new Calculator(page);
    await calculator.enter({ Sex: "Male" });
    await switchTo(page, "cardio", "Cardiovascular");
    await expect(calculator.field("Sex")).toHaveValue("male");
    await goTo(page, "Catalogue");
    await expect(page.getByRole("article")).toHaveCount(2);
  }
  host.close();
});

test("Studio edits a finished model's context, and publishes it with another", async ({ page, site, cli }, info) => {
  const studio = await Studio.open(page, site);
  await press(studio.item("Death in intensive care patients"), "Open");
  await expect(page).toHaveURL(/evaluate$/);
  await studio.step("Publish");
  await page.getByLabel("Its use, bands and threshold").click();
  await page.getByLabel("Its inputs").click();
  const bands = "Risk bands, one to a line: where it starts, its name, and any advice";
  await studio.fill({ [bands]: "0.2: High" });
  await expect(page.getByText("“0.2: High” is not a band")).toBeVisible();
  await studio.fill({ [bands]: "0%: Low\n30%: High: Call <b>us</b>.", "Threshold, %": "30", "Do not use it for": "Burns." });
  await studio.fill({ Label: "Years of age", Definition: "At the last birthday." }, region(page, "Age"));
  await page.getByLabel(/^Kidney failure within/).check();
  await audit(page, region(page, "Age"));
  await expect(page.getByRole("button", { name: "Download .rgm" })).toHaveAttribute("aria-disabled", "false");
  writeFileSync(info.outputPath("both.html"), await studio.publish("One HTML file"));

  const patients = readFileSync(`${ROOT}/assets/cohorts/physionet_a.csv`, "utf8").split("\n", 200).join("\n");
  const files = { "m.rgm": await studio.publish("Model file"), "p.csv": patients };
  const risks = (model) => cli(["predict", model, "p.csv", "--risk-only"], files);
  expect(risks("m.rgm")).toBe(risks(`${MODELS}/icu.rgm`));
  await studio.step("Open");
  await expect(page.getByRole("button", { name: "Delete" })).toHaveCount(1);

  await page.goto(pathToFileURL(info.outputPath("both.html")).href);
  const calculator = new Calculator(page);
  await calculator.example(1);
  await expect(calculator.result).toContainText("Above the 30% threshold");
  await expect(region(page, "Risk bands")).toContainText("Band: High. Call <b>us</b>.");
  await expect(page.getByText("Burns.")).toBeVisible();
  await expect(calculator.field("Years of age")).toHaveValue("76");
  await switchTo(page, "kidney", "Kidney failure");
  await expect(calculator.field("Age")).toHaveValue("76");
});
