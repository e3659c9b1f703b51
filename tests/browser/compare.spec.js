// The Compare step, against the command line.

import { fixture, Studio, test } from "./studio.js";
import { audit, Calculator, expect, firstRecord, goTo, numbersIn, press, rowsOf } from "./support.js";

const TRAIN = fixture("interpret/train.csv").toString();
const PATIENT = { age: "71", lactate: "3.5", smoker: "1", ward: "surgical" };
const PATIENT_TABLE = `${Object.keys(PATIENT)}\n${Object.values(PATIENT)}\n`;

async function opened(studio, recipe = "") {
  await studio.give({ "cohort.csv": TRAIN, "recipe.toml": `outcome = { column = "died", positive = ["1"] }\n${recipe}` });
  await studio.confirmButton.click();
  await studio.step("Compare");
}

async function compared(studio) {
  await press(studio.page, "Compare");
  await expect(studio.page.getByText(/^Recommended: /)).toBeVisible({ timeout: 100_000 });
  await studio.idle();
  return rowsOf(studio.page.getByRole("table", { name: "Leaderboard" }));
}

async function made(studio, model) {
  await studio.choose("Go on with", model);
  const consent = studio.page.getByRole("checkbox", { name: /I agree/ });
  const keepsPatients = await consent.isVisible();
  if (keepsPatients) {
    await expect(studio.page.getByRole("button", { name: "Make a calculator" })).toBeDisabled();
    await consent.check();
  }
  await press(studio.page, "Make a calculator");
  await expect(studio.page).toHaveURL(/evaluate$/, { timeout: 100_000 });
  await studio.idle();
  return keepsPatients;
}

// Checks that the calculator's risk and the end of its waterfall are the command line's risk.
async function agreesWith(cli, page) {
  const { risk } = firstRecord(cli(["predict", "m.rgm", "p.csv"], { "p.csv": PATIENT_TABLE }));
  await goTo(page, "Calculator");
  const calculator = new Calculator(page);
  await calculator.enter({ ...PATIENT, smoker: "Yes" });
  await press(page.getByRole("group", { name: "View" }), "Table");
  await expect(page.getByText(/^Exact Shapley values/)).toBeVisible();
  const total = (await rowsOf(page.getByRole("table").first())).at(-1);
  expect(Math.abs(numbersIn(total.join(" ")).at(-1) - 100 * risk)).toBeLessThan(0.051);
}

test("the default comparison is the command line's, and its stack becomes a calculator", async ({ studio, page, cli }) => {
  await opened(studio);
  await expect(page.getByRole("combobox", { name: "Recipe" }).locator(":checked")).toHaveText("quick");
  const rows = await compared(studio);
  const { models } = JSON.parse(cli(["compare", "t.csv", "--outcome", "died", "--json"], { "t.csv": TRAIN }));
  expect(rows.map(([name, auc]) => [name, auc.slice(0, 5)])).toEqual(models.map(({ name, auc }) => [name, auc.estimate.toFixed(3)]));

  expect(await made(studio, "Stack")).toBe(false);
  const [model, recipe] = [await studio.publish("Model file"), await studio.publish("Recipe")];
  cli(["train", "t.csv", "--recipe", "r.toml", "-o", "m.rgm"], { "r.toml": recipe });
  expect(model.equals(cli.read("m.rgm"))).toBe(true);
  await agreesWith(cli, page);
  await goTo(page, "Model");
  await expect(page.getByRole("region", { name: "Model card", exact: true })).toContainText("stack");
});

test("every learner's model is the command line's, and those that keep patients ask first", async ({ studio, page, cli }) => {
  test.slow();
  await opened(studio);
  const menu = page.getByRole("combobox", { name: "Add a learner" });
  // Cox regression needs an outcome in time, and has a spec of its own.
  const names = (await menu.getByRole("option").allTextContents()).slice(1).filter((name) => name !== "Cox regression");
  expect(names).toHaveLength(22);
  for (const name of ["Stack", "Lasso", "Ridge", "Spline logistic", "CART", "EBM", "Random forest"]) await press(page, `Remove ${name}`);
  await studio.choose("Add a learner", names[0]);
  await press(page, "Remove LightGBM-style boosting");
  for (const name of names.slice(1)) await studio.choose("Add a learner", name);
  expect(await compared(studio)).toHaveLength(names.length + 1);

  const asked = [];
  for (const name of names) {
    if (await made(studio, name)) asked.push(name);
    await studio.step("Publish");
    if (asked.includes(name)) await page.getByRole("checkbox", { name: /I agree/ }).check();
    const [model, recipe] = [await studio.publish("Model file"), await studio.publish("Recipe")];
    cli(["train", "t.csv", "--recipe", "r.toml", "--keep-patients", "-o", "m.rgm"], { "t.csv": TRAIN, "r.toml": recipe });
    expect(model.equals(cli.read("m.rgm")), name).toBe(true);
    await agreesWith(cli, page);
    await goTo(page, "Studio");
    await studio.step("Compare");
  }
  expect(asked).toEqual(["kNN", "Polynomial SVM", "Radial SVM"]);
});

test("a cancelled comparison keeps the models that had finished", async ({ studio, page }) => {
  const slow = "learner = 'ebm', bases = ['Ridge'], settings = { outer_bags = 100, smoothing_rounds = 10000 }";
  await opened(studio, `compare.models = [{ learner = 'ridge' }, { name = 'Slow', ${slow} }]\nvalidation.splits = 50`);
  await press(page, "Compare");
  await expect(page.getByText("1 model has not finished")).toBeVisible();
  await press(page, "Cancel");
  await studio.idle();
  const rows = await rowsOf(page.getByRole("table", { name: "Leaderboard" }));
  expect(rows.map(([name]) => name)).toEqual(expect.arrayContaining(["Ridge", "No model"]));
  await expect(studio.item("Slow")).toBeVisible();
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("a model can be edited and its stability checked, with no axe violation", async ({ page, site }) => {
      const studio = await Studio.open(page, site);
      await opened(studio);
      await press(page, "Edit CART");
      await studio.fill({ "Its settings": "depth = 2" });
      await expect(studio.item("CART")).toContainText("unknown field `depth`");
      await studio.fill({ "Its settings": "max_depth = 2" });
      await studio.choose("Imbalance", "SMOTE");
      expect((await compared(studio)).map(([name]) => name)).toContain("CART, SMOTE");
      await studio.choose("Go on with", "Ridge");
      await press(page, "Check its stability");
      await audit(page, page.getByRole("img", { name: "Prediction instability" }));
    });
  });
}
