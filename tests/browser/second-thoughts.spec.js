// Going back, changing a unit or mistyping on the calculator loses nothing, and leaves nothing stale.

import { pathToFileURL } from "node:url";
import { CIRRHOSIS, expect, goTo, press, SHIPPED, test } from "./support.js";

const threshold = (page) => page.getByLabel("Threshold in percent");
const LINK = "#/?in.age=74&in.crea=212&unit.crea=µmol/L&threshold=40";
const pageCount = async (page) => (await page.pdf({ format: "Letter" })).toString("latin1").match(/\/Type \/Page\b/g).length;

test("a number that was just typed is in the unit that is then chosen", async ({ calculator, page }) => {
  await calculator.enter({ Bilirubin: "18", Creatinine: "90", Albumin: "38" });
  await press(page, "SI");
  for (const [label, text] of [["Bilirubin", "18"], ["Creatinine", "90"], ["Albumin", "38"]]) {
    await expect(calculator.field(label)).toHaveValue(text);
  }
  await press(page, "Conventional");
  await expect(calculator.field("Bilirubin")).toHaveValue("1.052");

  await calculator.enter({ Bilirubin: "15" });
  await page.getByLabel("Unit of Bilirubin").selectOption("µmol/L");
  await expect(calculator.field("Bilirubin")).toHaveValue("15");
});

test("going back to a link does not undo what was changed since", async ({ calculator, page, site }) => {
  await page.goto(site.url + LINK);
  await threshold(page).fill("15");
  await page.getByRole("link", { name: "Report" }).click();
  await page.goBack();
  await expect(threshold(page)).toHaveValue("15");

  await page.goto(site.url + LINK);
  await expect(threshold(page)).toHaveValue("40");
  await goTo(page, "Model");
  await threshold(page).fill("20");
  await page.goBack();
  await expect(calculator.field("Age")).toHaveValue("74");
  await expect(threshold(page)).toHaveValue("20");
});

test("trying again after a stopped worker does not open the link again", async ({ calculator, page, site }) => {
  await page.goto(site.url + LINK);
  await expect(threshold(page)).toHaveValue("40");
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function () {
      Worker.prototype.postMessage = post;
      this.dispatchEvent(new ErrorEvent("error"));
    };
  });
  await threshold(page).fill("15");
  await calculator.field("Age").fill("30");
  await press(page, "Try again");
  await expect(calculator.field("Age")).toHaveValue("30");
  await expect(threshold(page)).toHaveValue("15");
});

test("Clear leaves nothing of a link or a pin for the next patient", async ({ calculator, page, site }) => {
  await page.goto(site.url + LINK);
  await expect(page.getByText("filled in by a link")).toBeVisible();
  await press(page, "Pin to compare");
  await press(page, "Clear");
  await expect(threshold(page)).toHaveValue("26.7");
  await expect(page.getByRole("button", { name: "Unpin" })).toHaveCount(0);
  await calculator.enter({ Creatinine: "2" });
  await expect(page.getByLabel("Unit of Creatinine").locator(":checked")).toHaveText("mg/dL");
});

test("an example can be undone", async ({ calculator, page }) => {
  await calculator.enter({ Age: "52", Creatinine: "1.7" });
  for (const _ of [1, 2]) await page.getByLabel("Example patient").press("ArrowDown");
  await expect(calculator.field("Age")).toHaveValue("61");
  await page.getByRole("button", { name: /^Undo/ }).click();
  await expect(calculator.field("Age")).toHaveValue("52");
  await expect(page.getByText("2 of 15 entered")).toBeVisible();
});

test("a threshold or a target of 150 is refused, and 15 is not applied", async ({ calculator, page }) => {
  const type = async (box) => {
    await box.selectText();
    await box.pressSequentially("150");
    await box.blur();
  };
  await calculator.example(1);
  await type(threshold(page));
  await expect(page.getByText("It is still 26.7%.")).toBeVisible();
  await expect(calculator.result).toContainText("the 26.7% threshold");
  await goTo(page, "Model");
  await type(page.getByLabel("Target in percent"));
  await expect(page.getByText("It is still 90%.")).toBeVisible();
});

test("a link that is cut short says so, on the report too", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  await press(page, "Share");
  await page.goto((await page.getByLabel("Link to this patient").inputValue()).split("&in.crea")[0]);
  await page.getByRole("link", { name: "Report" }).click();
  await expect(page.getByRole("article")).toContainText("cut short");
});

test("inputs are found by their other names", async ({ calculator, page }) => {
  await calculator.enter({ Age: "74" });
  await page.goto(`${page.url()}#/?in.age=74`);
  for (const [name, label] of [["MAP", "Mean arterial pressure"], ["pulse", "Heart rate"], ["P/F", "PaO₂/FiO₂ ratio"], ["RR", "Respiratory rate"]]) {
    await calculator.picker.fill(name);
    await expect(page.getByRole("listbox", { name: "Inputs" }).getByRole("option").first()).toHaveText(label);
  }
});

test("the calculator prints on one page", async ({ calculator, page }) => {
  await calculator.example(1);
  expect(await pageCount(page)).toBe(1);
});

test("an exported folder that is opened from disk says what it needs", async ({ page, cli }, info) => {
  cli(["export", SHIPPED, "-o", "site"]);
  await page.goto(pathToFileURL(info.outputPath("site/index.html")).href);
  await expect(page.getByText("it needs a web host")).toBeVisible();
});

test("every lesson fits a small screen", async ({ calculator, page, site }) => {
  await calculator.page.setViewportSize({ width: 1280, height: 720 });
  for (let lesson = 2; lesson <= 6; lesson++) {
    await page.goto(`${site.url}#/learn/${lesson}`);
    await expect(page.locator(".finding")).toContainText(/\d/);
    for (const part of [".moral", "canvas"]) await expect(page.locator(`.learn ${part}`)).toBeInViewport({ ratio: 1 });
  }
});
