import { fixture, heading, test } from "./studio.js";
import { audit, Calculator, expect, goTo, numbersIn, press } from "./support.js";

const imports = (name) => fixture(`imports/${name}`);

test("an XGBoost model imported in Studio shows the library's risk on the gauge", async ({ studio, page, cli }) => {
  const name = "xgb_categories.json";
  await studio.give({ [name]: imports(name) });
  await press(page, "Import");
  await expect(studio.problem).toContainText("table");
  await studio.give({ "risks.csv": imports("risks.csv") });
  const check = "Column of the library’s own risks, to check against";
  await studio.choose(check, "xgb_dart.json");
  await press(page, "Import");
  await expect(studio.problem).toContainText("does not give the risks in column “xgb_dart.json”");
  await studio.choose(check, name);
  await audit(page, heading(page));
  await press(page, "Import");
  await expect(page.getByText(/^Its risks are within/)).toBeVisible();
  cli(["import", name, "--data", "t.csv", "--check", name, "-o", "m.rgm"], { [name]: imports(name), "t.csv": imports("risks.csv") });
  expect((await studio.publish("Model file")).equals(cli.read("m.rgm"))).toBe(true);

  await goTo(page, "Calculator");
  const [header, first] = imports("risks.csv").toString().split("\n").map((line) => line.split(","));
  const calculator = new Calculator(page);
  await calculator.enter(Object.fromEntries(header.slice(0, 5).map((column, index) => [column, first[index]])));
  const shown = numbersIn(await calculator.gauge.getAttribute("aria-label"))[0];
  expect(shown).toBe(Math.round(100 * first[header.indexOf(name)]));
});

test("several models are combined and measured, and a pickle is refused", async ({ studio, page }) => {
  const files = Object.fromEntries(["lgbm_zero.txt", "mlp.onnx", "train.csv"].map((name) => [name, imports(name)]));
  await studio.give({ ...files, "old.pkl": Buffer.from([0x80, 4, 0, 0]) });
  await studio.choose("Combine them by", "Their mean");
  await studio.choose("Outcome, to measure the model on", "died");
  await press(page, "Import");
  await expect(studio.problem).toContainText(/old\.pkl.*pickle/i);
  await press(studio.item("old.pkl"), "Remove");
  await press(page, "Import");
  await expect(page.getByText("apparent performance")).toBeVisible();
  expect((await studio.publish("Development report")).toString()).toContain("imported with a table of 300 patients");
});

test("a typed formula needs no table", async ({ studio, page }) => {
  await press(page, "Type a published formula");
  await studio.fill({ Formula: "log-odds = -3 + 0.05 * age\ntypical age = 60 (30 to 90)", "What is predicted": "Falls" });
  await studio.fill({ "Labels and units, an input to a line": "age = Age; years" });
  await press(page, "Import");
  await expect(heading(page)).toHaveText("Falls");
  await goTo(page, "Calculator");
  const calculator = new Calculator(page);
  await calculator.enter({ Age: "80" });
  await expect(calculator.field("Age")).toHaveAccessibleDescription(/years/);
  await expect(calculator.result).toContainText(`${Math.round(100 / (1 + Math.exp(-1)))}%`);
});
