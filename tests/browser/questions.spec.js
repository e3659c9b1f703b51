// Studio asks where a table does not settle a number, and keeps every answer.

import { fixture, heading, test } from "./studio.js";
import { audit, Calculator, expect, goTo, keptOffline, press, rowsOf } from "./support.js";

const pitfall = (name) => fixture(`pitfalls/${name}`).toString();
const lines = (header, count, row) => [header, ...Array.from({ length: count }, (_, index) => row(index)).flat()].join("\n");
const risksIn = (csv) => {
  const [names, ...rows] = csv.toString().trim().split("\n").map((line) => line.split(","));
  return rows.map((cells) => cells[names.indexOf("risk")]);
};

// `cells` can recode a row, which it gets as smoker, weight, age and died.
const cohort = (cells = (row) => row) =>
  lines("smoker,weight,age,died", 300, (row) => {
    const [smoker, age] = [row % 2, 30 + ((row * 13) % 59)];
    return cells([smoker, 50 + ((row * 7) % 47), age, Number(smoker * 25 + age + 45 * Math.sin(row * row) > 85)], row).join();
  });

// Creatinine rises on the second day in some. Every seventh passes little urine then.
const timed = (first = 0) =>
  lines("id,hour,test,result", 140, (row) => {
    const lactate = 1 + ((row * 37) % 60) / 10;
    const urine = Array.from({ length: 48 }, (_, hour) => `${hour + 1},Urine,${row % 7 === 0 && hour > 28 ? 5 : 90}`);
    const rises = lactate + 2.5 * Math.sin(row * row) > 5;
    const own = ["0,Weight,80", `2,Lactate,${lactate}`, `9,Lactate,${1 + (row % 5)}`, "1,Creatinine,1", `47,Creatinine,${rises ? 1.6 : 1}`, ...urine];
    return own.map((cells) => `${first + row},${cells}`);
  });

async function trained(studio) {
  await studio.give({ "cohort.csv": cohort() });
  await studio.choose("Column to predict", "died");
  await studio.train();
}

async function summarised(studio, page) {
  await studio.give({ "timed.csv": timed() });
  await page.getByRole("checkbox", { name: /^Label acute kidney injury/ }).check();
  await studio.fill({ "Injury by hour": "48" });
  await press(page, "Make one row per patient");
  await expect(studio.confirmButton).toBeEnabled();
}

test.describe("Review", () => {
  test("a repeating id stops the run until it is named or dismissed", async ({ studio, page }) => {
    await studio.give({ "visits.csv": pitfall("repeated_id.csv") });
    await studio.choose("Column to predict", "died");
    await expect(studio.confirmButton).toBeDisabled();
    await audit(page, page.getByText("Does it?"));
    await press(page, "No, it is not");
    await expect(studio.confirmButton).toContainText("116 of 320");
    await studio.choose("Patient id, if a patient can have several rows", "record_id");
    await expect(studio.confirmButton).toContainText("29 of 80");
  });

  test("a stored recipe that leaves a level unplaced opens, and asks", async ({ studio, page }) => {
    await studio.give({ "cohort.csv": pitfall("outcome_unknown.csv"), "old.toml": "outcome = { column = 'died', positive = ['Yes'] }" });
    await expect(studio.guards).toContainText("say what each means");
    await expect(studio.confirmButton).toBeDisabled();
    await audit(page, page.getByText("“Unknown” means"));
    await studio.choose("“Unknown” means", "The outcome is not known");
    await expect(studio.confirmButton).toContainText("42 of 166");
  });

  test("a measure that is set to None is not staged", async ({ studio, page, cli }) => {
    await summarised(studio, page);
    const withUrine = await studio.confirmButton.innerText();
    await page.getByLabel("Change how they are summarised").check();
    await studio.choose("Urine output, mL", "None");
    await press(page, "Make one row per patient");
    const labels = cli(["kdigo", "t.csv", "--horizon", "48", "--urine", "none"], { "t.csv": timed() });
    await expect(studio.confirmButton).toContainText(`Confirm ${labels.match(/,1$/gm).length} of 140`);
    expect(await studio.confirmButton.innerText()).not.toBe(withUrine);
  });

  test("other summaries keep what was said of the columns that stay", async ({ studio, page }) => {
    await summarised(studio, page);
    await page.getByLabel("Use Lactate_max").uncheck();
    await studio.fill({ Label: "Lowest lactate" }, await studio.edit("Lactate_min"));
    await studio.fill({ Label: "First lactate" }, await studio.edit("Lactate_first"));
    await page.getByLabel("Change how they are summarised").check();
    await page.getByRole("checkbox", { name: "First", exact: true }).uncheck();
    await press(page, "Make one row per patient");
    await expect(page.getByText("settings are dropped: Lactate_first")).toBeVisible();
    await expect(page.getByLabel("Use Lactate_max")).not.toBeChecked();
    await expect(studio.item("Lactate_min")).toContainText("Lowest lactate");
  });

  test("each site's table keeps its own settings, also when it gains a column", async ({ studio, page }) => {
    const [north, south] = [cohort(), cohort(([smoker, weight, ...rest]) => [smoker, weight + 1, ...rest])];
    const open = async (files) => {
      await studio.step("Open");
      await studio.give(files);
    };
    for (const [name, table] of Object.entries({ north, south })) {
      await open({ [`${name}.csv`]: table });
      await studio.fill({ Label: `Age in the ${name}` }, await studio.edit("age"));
    }
    await open({ "north.csv": north });
    await expect(studio.item("age")).toContainText("Age in the north");
    await open({ "south.csv": south.replaceAll("\n", ",1\n").replace("died,1", "died,site") + ",1" });
    await expect(studio.item("age")).toContainText("Age in the south");
    expect((await studio.download(page.getByRole("button", { name: "Download the settings" }))).toString()).toContain("Age in the south");
    await studio.step("Open");
    await press(studio.item("Settings for north.csv"), "Apply");
    await expect(studio.item("age")).toContainText("Age in the north");
  });

  test("no edit changes what it was not about", async ({ studio, page }) => {
    await studio.give({ "cohort.csv": cohort((cells, row) => [...cells, `P${row}`]).replace("died", "died,code") });
    await studio.fill({ Label: "Code" }, await studio.edit("code"));
    await expect(studio.item("code")).toContainText("looks like an identifier");
    await expect(page.getByLabel("Use code")).not.toBeChecked();

    const age = await studio.edit("age");
    await studio.fill({ Unit: "years", "Possible range": "18 to 110" }, age);
    await studio.choose("Kind", "Category", age);
    await expect(age.getByRole("textbox", { name: "Unit" })).toHaveCount(0);
    await studio.choose("Kind", "Number", age);
    await expect(age.getByRole("textbox", { name: "Possible range" })).toHaveValue("18 to 110");

    await studio.choose("Column to predict", "died");
    await studio.confirmButton.click();
    await studio.fill({ "What is predicted": "Death", Members: "abc" });
    await expect(page.getByRole("button", { name: "Train" })).toBeDisabled();
    await studio.step("Review");
    await studio.choose("Column to predict", "smoker");
    await expect(page.getByLabel("Use died")).not.toBeChecked();
    await studio.confirmButton.click();
    await expect(page.getByRole("textbox", { name: "What is predicted" })).toHaveValue("");
  });
});

test.describe("Train", () => {
  test("text that is being typed outlasts Back and the end of training, and reaches the model", async ({ studio, page }) => {
    await studio.give({ "cohort.csv": cohort() });
    await studio.choose("Column to predict", "died");
    await studio.confirmButton.click();
    const box = (name) => page.getByRole("textbox", { name });
    await box("Population").pressSequentially("Adults");
    await page.goBack();
    await page.goForward();
    await expect(box("Population")).toHaveValue("Adults");

    await studio.fill({ Members: "400" });
    await press(page, "Train");
    await box("What is predicted").fill("Ward deaths");
    await expect(heading(page)).toHaveText("Ward deaths", { timeout: 100_000 });
    expect((await studio.publish("Recipe")).toString()).toContain("Ward deaths");
    await studio.step("Open");
    await expect(page.getByRole("button", { name: "Delete" })).toHaveCount(2);
  });

  test("a reload during training asks first", async ({ studio, page }) => {
    await press(studio.item("Indomethacin trial"), "Open");
    await studio.confirmButton.click();
    await studio.fill({ Members: "1000" });
    await press(page, "Train");
    await expect(page.getByRole("button", { name: "Cancel" })).toBeVisible();
    const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.evaluate(() => void setTimeout(() => location.reload()))]);
    expect(dialog.type()).toBe("beforeunload");
    await dialog.dismiss();
  });

  test("a calculator is published offline", async ({ studio, page, site }) => {
    await trained(studio);
    await keptOffline(page);
    await expect.poll(() => page.evaluate(async () => Boolean(await caches.match("offline.js")))).toBe(true);
    site.close();
    expect((await studio.publish("A static site")).length).toBeGreaterThan(100_000);
  });

  test("a comparison makes a calculator only while its settings stand", async ({ studio, page }) => {
    await studio.give({ "cohort.csv": cohort(), "r.toml": "outcome = { column = 'died', positive = ['1'] }\ncompare.models = [{ learner = 'ridge' }]" });
    await studio.confirmButton.click();
    await studio.step("Compare");
    await press(page, "Compare");
    const make = page.getByRole("button", { name: "Make a calculator" });
    await expect(make).toBeEnabled();
    await studio.step("Review");
    await studio.fill({ Label: "Age in years" }, await studio.edit("age"));
    await studio.step("Compare");
    await make.click();
    await expect(page.getByRole("region", { name: /inputs$/ })).toContainText(/Age in years.*logistic/);
    await studio.step("Train");
    await expect(page.getByRole("combobox", { name: "Model" }).locator(":checked")).toHaveText("Ridge");

    await studio.step("Review");
    await studio.choose("Column to predict", "smoker");
    await studio.confirmButton.click();
    await studio.step("Compare");
    await expect(page.getByText("compare again before you go on")).toBeVisible();
    await expect(make).toBeDisabled();
  });

  test("a column that predicts censoring gets a hazard ratio near 1", async ({ studio, page }) => {
    // Follow-up ends on one date, so those who entered late are censored early.
    const registry = lines("year,age,years,died", 900, (row) => {
      const [year, lifetime] = [1995 + (row % 20), 0.1 + ((row * 37) % 293) / 12];
      return [year, 30 + ((row * 11) % 47), Math.min(lifetime, 2015 - year).toFixed(2), Number(lifetime < 2015 - year)].join();
    });
    await studio.give({ "registry.csv": registry, "r.toml": "outcome = { column = 'died', positive = ['1'], time = 'years', horizon = 10 }" });
    await studio.step("Cohort");
    await press(page, "Baseline table");
    const [[term, ratio]] = await rowsOf(page.getByRole("table", { name: "Hazard ratios" }));
    expect(term).toBe("year");
    expect(Math.abs(parseFloat(ratio) - 1)).toBeLessThan(0.05);
  });
});

test.describe("Use", () => {
  const scoreButton = (page) => page.getByRole("button", { name: "Score to CSV" });

  test("every level is shown with what it is read as, and other codes are asked about", async ({ studio, page }) => {
    await trained(studio);
    await studio.step("Use");
    await studio.give({ "own.csv": cohort() });
    const expected = risksIn(await studio.download(scoreButton(page)));
    await studio.give({ "letters.csv": cohort(([smoker, ...rest]) => ["NY"[smoker], ...rest]) });
    await expect(page.getByRole("combobox", { name: "“Y” means" }).locator(":checked")).toHaveText("Yes");
    expect(risksIn(await studio.download(scoreButton(page)))).toEqual(expected);

    await studio.give({ "shifted.csv": cohort(([smoker, ...rest]) => [smoker + 1, ...rest]) });
    await studio.choose("“2” means", "Yes");
    await expect(studio.item("smoker")).toContainText("each of these is: 1");
    await expect(scoreButton(page)).toBeDisabled();
    await audit(page, studio.item("smoker"));
    await studio.choose("“1” means", "No");
    expect(risksIn(await studio.download(scoreButton(page)))).toEqual(expected);
  });

  test("values out of range and a refused factor stop the scoring", async ({ studio, page }) => {
    await trained(studio);
    await studio.step("Use");
    await studio.give({ "pounds.csv": cohort(([smoker, weight, ...rest], row) => [smoker, row % 2 ? weight : 2.2 * weight, ...rest]) });
    const weight = studio.item("weight");
    await expect(weight).toContainText("outside the training range");
    await expect(scoreButton(page)).toBeDisabled();
    await studio.choose("Its unit", "Another…", weight);
    await studio.fill({ "Multiply it by": "1/2.2" });
    await expect(weight).toContainText("is not a number");
    await expect(scoreButton(page)).toBeDisabled();
  });

  test("the table's own codes for missing are stated, and outlast a mended file", async ({ studio, page }) => {
    await trained(studio);
    await studio.step("Use");
    const theirs = cohort(([smoker, weight, age, died], row) => [smoker, row % 10 ? weight : "not done", row % 15 ? age : 999, died]);
    await studio.give({ "theirs.csv": theirs });
    await expect(scoreButton(page)).toBeDisabled();
    for (const code of ["999", "not done"]) await press(page, `“${code}” means missing`);
    await studio.choose("Outcome column", "died");
    await expect(page.getByRole("region", { name: "On this cohort", exact: true })).toContainText("of 300 patients had the event");
    await studio.give({ "theirs.csv": `${theirs}\n1,70,999,1` });
    await expect(page.getByRole("region", { name: "On this cohort", exact: true })).toContainText("of 301 patients had the event");
  });

  test("a recalibration refuses a reversed event, and records an input that was blank", async ({ studio, page }) => {
    await trained(studio);
    await studio.step("Use");
    await studio.give({ "theirs.csv": cohort() });
    await studio.choose("Outcome column", "died");
    await page.getByRole("checkbox", { name: /^1 / }).uncheck();
    await page.getByRole("checkbox", { name: /^0 / }).check();
    await expect(page.getByText("which is that “died” is 0")).toBeVisible();
    await press(page, "Recalibrate on this cohort");
    await expect(studio.problem).toContainText("ranks these patients backwards");

    await page.getByRole("checkbox", { name: /^0 / }).uncheck();
    await page.getByRole("checkbox", { name: /^1 / }).check();
    await studio.choose("Column", "Leave it blank", studio.item("age"));
    await expect(page.getByText("which is that “died” is 1")).toBeVisible();
    await press(page, "Recalibrate on this cohort");
    await expect(page.getByText("Recalibrated without age").first()).toBeAttached();
    await expect(page).toHaveURL(/evaluate$/);
    await studio.step("Publish");
    await expect(page.getByText("as it was before its recalibration")).toBeVisible();
  });

  test("a model of timed values states its window, refuses a maximum below its minimum, and scores a timed table", async ({ studio, page }) => {
    await summarised(studio, page);
    for (const name of ["Lactate_min", "Lactate_max"]) await (await studio.edit(name)).getByLabel("Always keep it").check();
    await studio.train();
    await studio.step("Use");
    await studio.give({ "later.csv": timed(1000) });
    expect(risksIn(await studio.download(scoreButton(page))).filter(Number)).toHaveLength(140);

    await goTo(page, "Calculator");
    await expect(page.getByText("from hour 0 to hour 24")).toBeVisible();
    const calculator = new Calculator(page);
    await calculator.enter({ "Lactate, minimum": "4", "Lactate, maximum": "2" });
    await expect(calculator.result).toContainText("Check Lactate, maximum");
  });
});

test("a typed formula outlasts a reload, is in the report, and is left behind by the next table", async ({ studio, page }) => {
  const formula = "log-odds = -3 + 0.05 * age\ntypical age = 60 (30 to 90)";
  await press(page, "Type a published formula");
  await studio.fill({ Formula: formula });
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Formula" })).toHaveValue(formula);
  await press(page, "Import");
  await expect(page).toHaveURL(/evaluate$/);
  expect((await studio.publish("Development report")).toString()).toContain(formula);
  await studio.step("Open");
  await studio.give({ "cohort.csv": cohort() });
  await expect(heading(page)).toHaveText("Review the columns");
});
