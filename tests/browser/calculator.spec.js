import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CIRRHOSIS, expect, firstRecord, patientTable, pixels, ROOT, SHIPPED, test } from "./support.js";

test("the range, needle and waterfall are the command line's", async ({ calculator, cli }) => {
  const files = { "p.csv": patientTable({ dzgroup: "Cirrhosis", age: 74, crea: 2.4 }) };
  const row = firstRecord(cli(["predict", SHIPPED, "p.csv"], files));
  const { base, output, values } = JSON.parse(cli(["explain", SHIPPED, "p.csv"]));
  const percent = (share, digits = 0) => (100 * share).toFixed(digits);

  await calculator.enter(CIRRHOSIS);
  const range = (...ends) => `${ends.map((end) => percent(end)).join("–")}%`;
  await expect(calculator.result).toContainText(range(row.estimate_low, row.estimate_high));
  const doubts = calculator.page.getByRole("list", { name: "Where the range comes from" }).getByRole("listitem");
  await expect(doubts).toHaveText([`Uncertainty from missing values ${range(row.risk_low, row.risk_high)}`, /sample size \d+–\d+%$/]);
  await expect(calculator.result).toContainText("Too few inputs to classify");
  await expect(calculator.gauge).toHaveAccessibleName(new RegExp(`needle at ${percent(row.risk)}%`));
  const described = await calculator.waterfall.getAttribute("aria-label");
  expect(described).toContain(`Average patient ${percent(base, 1)}%`);
  expect(described).toContain(`Creatinine +${percent(values.crea, 1)}`);
  expect(described).toContain("12 not entered");
  expect(described).toContain(`This patient ${percent(output, 1)}%`);
});

test("a complete patient gets a narrow range, and a verdict unless it is too close", async ({ calculator, page }) => {
  await calculator.example(1);
  await expect(calculator.result).toHaveText(/^\d+–\d+%Above the 26.7% threshold$/);
  await page.getByLabel("Threshold in percent").fill((await calculator.gauge.getAttribute("aria-label")).match(/needle at (\d+)/)[1]);
  await expect(calculator.result).toContainText("Too close to call");
  await page.getByRole("button", { name: "Reset to 26.7%" }).click();
  await calculator.example(2);
  await expect(calculator.result).toHaveText(/^[\d.]+–[\d.]+%Below the 26.7% threshold$/);
  await page.getByRole("button", { name: "Clear" }).click();
  await expect(calculator.result).toContainText("Nothing entered yet");
  await expect(calculator.field("Coma score")).toHaveValue("");
  await expect(calculator.field("Diagnosis")).toHaveValue("");
});

test("both charts are redrawn as one types", async ({ calculator }) => {
  await calculator.enter(CIRRHOSIS);
  const charts = () => Promise.all([calculator.gauge, calculator.waterfall].map(pixels));
  const before = await charts();
  await calculator.enter({ Age: "30" });
  (await charts()).forEach((after, chart) => expect(after === before[chart]).toBe(false));
  await calculator.field("Age").clear();
  await calculator.field("Age").pressSequentially("74.00000000");
  await calculator.settled();
  await expect.poll(async () => (await charts()).join() === before.join()).toBe(true);
});

test("inputs are found, added and removed by keyboard", async ({ calculator, page }) => {
  await calculator.picker.pressSequentially("re");
  const options = page.getByRole("listbox", { name: "Inputs" }).getByRole("option");
  await expect(options.first()).toHaveText("Respiratory rate");
  const second = await options.nth(1).innerText();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(calculator.field(second)).toBeFocused();
  await page.keyboard.type("80");
  await expect(page.getByText("1 of 15 entered")).toBeVisible();

  await page.getByRole("button", { name: `Remove ${second}` }).press("Enter");
  await expect(page.getByText("0 of 15 entered")).toBeVisible();
  await calculator.picker.fill("zzz");
  await expect(page.getByText("No other input matches.")).toBeVisible();
});

for (const [text, message] of [
  ["900", "900 is not possible; expected 18 to 120 years"],
  ["old", "“old” is not a number"],
  ["<b>7</b>", "“<b>7</b>” is not a number"],
]) {
  test(`an age of ${text} gets a message and no risk`, async ({ calculator }) => {
    await calculator.enter(CIRRHOSIS);
    await calculator.enter({ Age: text });
    await expect(calculator.field("Age")).toHaveAttribute("aria-invalid", "true");
    await expect(calculator.field("Age")).toHaveAccessibleDescription(new RegExp(message));
    await expect(calculator.result).toHaveText("–Check Age");
    await expect(calculator.gauge).toHaveAccessibleName("Gauge: no result");
    await expect(calculator.waterfall).toHaveCount(0);
    await calculator.enter({ Age: "74" });
    await expect(calculator.result).toContainText(/\d+–\d+%/);
  });
}

test("a value outside the training range is computed and marked", async ({ calculator }) => {
  await calculator.enter({ Age: "115" });
  await expect(calculator.field("Age")).toHaveAccessibleDescription(/Outside the training range/);
  await expect(calculator.waterfall).toHaveAccessibleName(/Age \+/);
});

test("a decimal comma means what a point does", async ({ calculator }) => {
  await calculator.enter(CIRRHOSIS);
  const withPoint = await calculator.waterfall.getAttribute("aria-label");
  await calculator.enter({ Creatinine: "0,9" });
  await expect(calculator.waterfall).not.toHaveAccessibleName(withPoint);
  await calculator.enter({ Creatinine: "2,4" });
  await expect(calculator.waterfall).toHaveAccessibleName(withPoint);
});

test("the threshold decides the verdict and what is found", async ({ calculator, page }) => {
  const counts = page.getByRole("list", { name: "What this threshold finds and misses" });
  const found = async () => Number((await counts.innerText()).match(/(\d+) found/)[1]);
  await calculator.example(1);
  const atDefault = await found();
  await page.getByRole("slider", { name: "Threshold" }).fill("95");
  await expect(calculator.result).toContainText("Below the 95% threshold");
  expect(await found()).toBeLessThan(atDefault / 4);

  await page.getByLabel("Threshold in percent").fill("8,2");
  await expect(calculator.result).toContainText("Above the 8.2% threshold");
  await page.getByLabel("Threshold in percent").fill("800");
  await expect(page.getByText("It is still 8.2%.")).toBeVisible();
  await page.getByRole("button", { name: "Reset to 26.7%" }).click();
  await expect.poll(found).toBe(atDefault);
});

test("the table holds the waterfall's numbers", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  const change = (await calculator.waterfall.getAttribute("aria-label")).match(/Age (\S+);/)[1];
  await page.getByRole("region", { name: "Why" }).getByRole("button", { name: "Table" }).click();
  await expect(page.getByRole("row", { name: /^Age/ })).toContainText(`74 years${change}`);
});

for (const ratio of [1, 1.5, 3]) {
  test.describe(`on a phone with pixel ratio ${ratio}`, () => {
    test.use({ viewport: { width: 320, height: 640 }, deviceScaleFactor: ratio });

    test("charts are sharp and the risk stays in view", async ({ calculator, page }) => {
      await calculator.example(1);
      for (const chart of [calculator.gauge, calculator.waterfall]) {
        const excess = (canvas) => canvas.width - canvas.getBoundingClientRect().width * devicePixelRatio;
        expect(await chart.evaluate(excess)).toBeCloseTo(0, 1);
      }
      await calculator.field("Bilirubin").focus();
      await expect(calculator.result).toBeInViewport({ ratio: 1 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    });
  });
}

test("a model of noise says so and gives no verdict, and an old model says what its range covers", async ({ open, cli, page }) => {
  const rows = Array.from({ length: 231 }, (_, row) => [row % 7, row % 11, Number(row % 3 === 0)]);
  cli(["train", "t.csv", "--outcome", "y", "-o", "m.rgm"], { "t.csv": ["a,b,y", ...rows].join("\n") });
  const calculator = await open(cli.read("m.rgm"));
  await calculator.enter({ a: "3", b: "5" });
  await expect(calculator.result).toContainText("No better than guessing");
  await expect(page.getByText("It gives no verdict.")).toBeVisible();
  await expect(page.getByText("range allows for missing values only")).toHaveCount(0);

  await open(readFileSync(join(ROOT, "tests/fixtures/format1.rgm")));
  await expect(page.getByText("range allows for missing values only")).toBeVisible();
});
