import { expect, goTo, importedModel, numbersIn, press, rowsOf, test } from "./support.js";

const figures = async (page, start) => numbersIn((await page.getByText(start).innerText()).match(new RegExp(`${start.source}.*`))[0]);
const slide = (page, name, value) => page.getByRole("slider", { name }).fill(String(value));

test.describe("with the shipped model", () => {
  test.beforeEach(({ calculator }) => goTo(calculator.page, "Learn"));

  test("coalitions build up to the engine's Shapley value", async ({ page }) => {
    for (const input of await page.getByRole("group", { name: "Input" }).getByRole("button").all()) {
      await input.click();
      for (let step = 0; step < 3; step++) await press(page, "Add the next coalition");
      const rows = await rowsOf(page.getByRole("table", { name: "Coalitions" }));
      expect(rows.map((row) => row[4])).toEqual(["1/3", "1/6", "1/6", "1/3"]);
      const [byHand, byEngine] = (await figures(page, /The Shapley value of/)).slice(-2);
      expect(byHand).toBe(byEngine);
      expect(byHand).not.toBe(0);
    }
  });

  test("sampled values converge", async ({ page }) => {
    await goTo(page, "Sampling");
    const worst = async () => (await figures(page, /The worst estimate/))[0];
    const rough = await worst();
    await slide(page, "Coalitions sampled", 13);
    await expect.poll(worst).toBeLessThan(rough / 3);
  });

  test("the background moves the base value and not the risk", async ({ page }) => {
    await goTo(page, "Background");
    const [base, risk] = await figures(page, /The base value is/);
    await press(page, "Lowest quarter");
    await expect.poll(async () => (await figures(page, /The base value is/))[0]).toBeLessThan(base / 2);
    expect((await figures(page, /The base value is/))[1]).toBe(risk);
  });

  test("mean filling puts a high-risk patient below the threshold", async ({ page }) => {
    await goTo(page, "Blanks");
    await slide(page, "Inputs entered", 0);
    await expect(page.getByText(/below the threshold of 26.7%. The range, .*, gives no verdict/)).toBeVisible();
    await slide(page, "Inputs entered", 15);
    await expect(page.getByText(/above the threshold of 26.7%. The range, \d+–\d+%, is on one side/)).toBeVisible();
  });

  test("the maximum climbs and calibration brings it back", async ({ page }) => {
    await goTo(page, "Maximum");
    await slide(page, "Members", 100);
    const [, maximum, mean, , calibrated, , observed] = await figures(page, /the maximum of 100/);
    expect(maximum).toBeGreaterThan(mean + 0.3);
    expect(calibrated).toBeLessThan(maximum);
    expect(Math.abs(calibrated - observed)).toBeLessThan(1);
    expect(observed).toBe(26.7);
  });

  test("a 50% threshold is accurate and useless on a rare outcome", async ({ page }) => {
    await goTo(page, "Rare outcomes");
    const [, accuracy, found] = await figures(page, /A 50% threshold is/);
    expect(accuracy > 96 && found < 15).toBe(true);
    await slide(page, "Prevalence", 50);
    await expect.poll(async () => (await figures(page, /A 50% threshold is/))[2]).toBeGreaterThan(60);
  });
});

test("every lesson that suits another model runs on it", async ({ open, cli, page }) => {
  await open(importedModel(cli));
  await goTo(page, "Learn");
  // Its few inputs leave nothing to sample.
  await expect(page.getByRole("navigation", { name: "Lessons" }).getByRole("link")).toHaveCount(5);
  for (const [lesson, finding] of [
    ["Coalitions", "So far"],
    ["Background", "The base value is"],
    ["Blanks", "Mean filling says"],
    ["Maximum", "the maximum of 2"],
    ["Rare outcomes", "A 50% threshold is"],
  ]) {
    await goTo(page, lesson);
    await expect(page.getByText(finding)).toBeVisible();
  }
});
