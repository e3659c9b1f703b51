// The Calculator, Model and Learn pages, with a model of each imported family.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, expect, goTo, numbersIn, press, tableOfChart, test } from "./support.js";

const fixture = (name) => join(ROOT, "tests/fixtures/imports", name);
const expected = JSON.parse(readFileSync(fixture("expected.json")));
const [header, , second] = readFileSync(fixture("patients.csv"), "utf8").split("\n");
const cells = second.split(",").map((cell) => cell.replace(/\.0$/, ""));
const patient = Object.fromEntries(header.split(",").map((name, index) => [name, cells[index]]));

for (const file of ["xgb_categories.json", "forest.onnx", "logistic.onnx", "mlp.onnx"]) {
  test(`every page works for ${file}`, async ({ open, page, cli }) => {
    cli(["import", fixture(file), "--data", fixture("train.csv"), "-o", "m.rgm"]);
    const calculator = await open(cli.read("m.rgm"));
    await calculator.enter(patient);
    const { base, values } = expected[file].probability;
    const risk = 100 * values[1].reduce((sum, value) => sum + value, base);
    await expect(page.getByText(/^Exact Shapley values/)).toBeVisible();
    await press(page, "Members");
    const [total] = (await tableOfChart(page, "The member’s own Shapley values")).at(-1);
    expect(numbersIn(total).at(-1)).toBeCloseTo(risk, 1);

    await goTo(page, "Model");
    const card = page.getByRole("region", { name: "Model card", exact: true });
    await expect(card).toContainText(`One ${expected[file].family} on 5 inputs`);
    expect(await tableOfChart(page, "Importance")).toHaveLength(5);
    expect(await tableOfChart(page, "ward")).toHaveLength(4);

    await goTo(page, "Learn");
    for (let step = 0; step < 3; step++) await press(page, "Add the next coalition");
    const finding = await page.getByText(/The Shapley value of/).innerText();
    const [byHand, byEngine] = numbersIn(finding).slice(-2);
    expect(byHand).toBe(byEngine);
  });
}

test("a sampled explanation is refined while it shows its standard errors", async ({ open, page, cli }) => {
  const names = Array.from({ length: 30 }, (_, index) => `v${index}`);
  const terms = names.map((name, index) => `${name} * ${names.at(index - 1)} * ${names.at(index - 2)}`);
  const typical = names.map((name) => `typical ${name} = 0 (-2 to 2)\n`).join("");
  cli(["import", "f.txt", "-o", "m.rgm"], { "f.txt": `log-odds = ${terms.join(" + ")}\n${typical}` });
  const calculator = await open(cli.read("m.rgm"));
  await calculator.enter({ v1: "1" });
  await press(page, "Table");
  await calculator.enter({ v1: "" });
  // The rounds can pass between two looks, so every table that the page shows is kept.
  await page.evaluate(() => {
    window.shown = new Set();
    const keep = () => {
      const rows = [...document.querySelectorAll("tbody tr")].map((row) => row.textContent);
      const error = rows.find((row) => row.startsWith("v0"))?.match(/± ?(\d+\.\d\d)/)?.[1];
      if (error) window.shown.add(Number(error));
    };
    new MutationObserver(keep).observe(document.body, { childList: true, subtree: true, characterData: true });
  });
  await calculator.enter({ v0: "2" });
  await expect(page.getByText(/^Sampled Shapley values ± one standard error/)).toBeVisible();
  const errors = await page.evaluate(() => [...window.shown]);
  expect(errors.at(-1)).toBeLessThan(errors[0]);
});
