import { expect, goTo, importedModel, numbersIn, press, rowsOf, tableOfChart, test } from "./support.js";

const section = (page, name) => page.getByRole("region", { name, exact: true });
const fact = async (scope, name) =>
  numbersIn(await scope.getByRole("term").getByText(name, { exact: true }).locator("+ dd").innerText());

test.describe("the shipped model", () => {
  test.beforeEach(({ calculator }) => goTo(calculator.page, "Model"));

  test("has a card", async ({ page }) => {
    const card = section(page, "Model card");
    for (const words of ["Seriously ill adults", "Study day 3", "4,301, of whom 1,150", "Knaus", "does not belong to the patient", "1989 to 1991"]) {
      await expect(card).toContainText(words);
    }
    await card.getByText("Recipe", { exact: true }).click();
    await expect(card.getByLabel("Recipe as TOML")).toContainText("members = 100");
  });

  test("shows its held-out performance, with intervals", async ({ page }) => {
    const performance = section(page, "Performance");
    const [auc, low, high] = await fact(performance, "AUC");
    expect(low < auc && auc < high && auc > 0.8).toBe(true);
    expect((await fact(performance, "Brier with no model"))[0]).toBeCloseTo((1150 * 3151) / 4301 ** 2, 3);
    await expect(performance.getByRole("term").getByText("Calibration slope")).toHaveCount(0);
    for (const title of ["ROC curve", "Precision and recall", "Calibration", "Decision curve", "Risk by outcome"]) {
      expect((await tableOfChart(page, title)).length).toBeGreaterThan(10);
    }
    const byInputs = (await tableOfChart(page, "By number of inputs entered")).map((row) => Number(row[2]));
    expect(byInputs[0]).toBeLessThan(0.65);
    expect(byInputs.at(-1)).toBeCloseTo(auc, 3);

    const subgroups = await rowsOf(page.getByRole("table", { name: "Subgroups" }));
    for (const prefix of ["Sex:", "Age:"]) {
      const sizes = subgroups.filter(([name]) => name.startsWith(prefix)).map((row) => numbersIn(row[1])[0]);
      expect(sizes.reduce((sum, size) => sum + size)).toBe(4301);
    }
    const combinations = await rowsOf(page.getByRole("table", { name: "Ways to combine the members" }));
    const predicted = Object.fromEntries(combinations.map((row) => [row[0], numbersIn(row[3])[0]]));
    expect(predicted["Raw maximum"]).toBeGreaterThan(predicted["Calibrated maximum"] + 1);
    expect(predicted["Calibrated maximum"]).toBeCloseTo(26.7, 0);
    // Members learn from drawn blanks and are scored with typical values, which only calibration allows for.
    for (const name of ["Mean", "Member 1 alone"]) expect(Math.abs(predicted[name] - 26.7)).toBeLessThan(1.5);
  });

  test("has one threshold for its measures and the calculator's verdict", async ({ page, calculator }) => {
    const part = section(page, "At the threshold");
    await page.getByRole("slider", { name: "Threshold" }).fill("40");
    await expect(page.getByLabel("Threshold in percent")).toHaveValue("40");
    const rows = await rowsOf(page.getByRole("table", { name: "Confusion matrix" }));
    const [tp, fp, fn, tn] = rows.flatMap((row) => numbersIn(row.slice(1).join(" ")));
    expect([tp + fn, fp + tn]).toEqual([1150, 3151]);
    const margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn);
    for (const [name, value, digits] of [
      ["Sensitivity", (100 * tp) / 1150, 1],
      ["Specificity", (100 * tn) / 3151, 1],
      ["Positive predictive value", (100 * tp) / (tp + fp), 1],
      ["Negative predictive value", (100 * tn) / (tn + fn), 1],
      ["F1", (2 * tp) / (2 * tp + fp + fn), 3],
      ["MCC", (tp * tn - fp * fn) / Math.sqrt(margins), 3],
      ["Kappa", (2 * (tp * tn - fp * fn)) / ((tp + fp) * 3151 + 1150 * (fn + tn)), 3],
      ["G-mean", Math.sqrt((tp * tn) / 1150 / 3151), 3],
      ["Net benefit", (tp - (fp * 0.4) / 0.6) / 4301, 3],
    ]) {
      expect((await fact(part, name))[0], name).toBeCloseTo(value, digits);
    }
    await goTo(page, "Calculator");
    await calculator.example(2);
    await expect(calculator.result).toContainText("Below the 40% threshold");
  });

  test("has threshold presets", async ({ page }) => {
    const part = section(page, "At the threshold");
    const after = async (preset) => {
      await press(part, preset);
      await page.evaluate(() => new Promise(requestAnimationFrame));
      const [[sensitivity], [specificity], [mcc]] = await Promise.all(["Sensitivity", "Specificity", "MCC"].map((name) => fact(part, name)));
      return { sensitivity, specificity, mcc, youden: sensitivity + specificity };
    };
    expect((await after("Target sensitivity")).sensitivity).toBeCloseTo(90.2, 0);
    await page.getByLabel("Target in percent").fill("95");
    expect((await after("Target specificity")).specificity).toBeCloseTo(95.2, 0);
    const [mcc, youden, prevalence] = [await after("Best MCC"), await after("Youden"), await after("Prevalence")];
    expect(mcc.mcc).toBeGreaterThan(Math.max(youden.mcc, prevalence.mcc));
    expect(youden.youden).toBeGreaterThanOrEqual(Math.max(mcc.youden, prevalence.youden));
    await expect(page.getByLabel("Threshold in percent")).toHaveValue("26.7");
  });

  test("shows what it learnt", async ({ page }) => {
    const importances = await tableOfChart(page, "Importance");
    expect(importances.slice(0, 2).map(([name]) => name).sort()).toEqual(["Age", "Coma score"]);
    for (const [name] of importances) await expect(page.getByRole("img", { name, exact: true })).toBeVisible();

    const age = await tableOfChart(page, "Age");
    const effects = age.filter(([series]) => series === "Log-odds").map((row) => numbersIn(row[2])[0]);
    expect(effects.at(-1) - effects[0]).toBeGreaterThan(0.5);
    expect(Math.abs(age.find(([series]) => series === "if blank")[1] - 62.45)).toBeLessThan(0.06);
    expect(age.filter(([series]) => series === "Patients")).toHaveLength(20);

    const [, , atLow, atHigh] = (await tableOfChart(page, "SHAP summary")).find(([name]) => name === "Coma score");
    expect(numbersIn(atLow)[0] < 0 && numbersIn(atHigh)[0] > 0).toBe(true);
    await expect(page.getByRole("img", { name: / × / })).toHaveCount(6);
  });
});

test("a model with no outcomes shows what it can, and says what it lacks", async ({ open, cli, page }) => {
  await open(importedModel(cli));
  await goTo(page, "Model");
  await expect(section(page, "Performance")).toContainText("its performance is not known");
  await expect(section(page, "Model card")).toContainText("it has no recipe");
  expect(await tableOfChart(page, "ward")).toHaveLength(3);
  expect(await tableOfChart(page, "ward × lactate")).toHaveLength(3);
});
