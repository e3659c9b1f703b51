// Studio opens the files that researchers have, and mends them in place.

import { fixture, heading, test } from "./studio.js";
import { audit, Calculator, expect, goTo, press } from "./support.js";

const CONVERTER = /converter/;

// With a units row, a footnote, words among numbers, a code, a typing error and a slipped point.
function faultySheet() {
  const line = (row) => {
    const [age, crea] = [30 + ((row * 13) % 59), 60 + ((row * 7) % 83)];
    const died = Number(age + crea / 2 + ((row * row) % 41) > 135);
    const sex = row === 8 ? "femal" : ["female", "male"][row % 2];
    const weight = row === 20 ? 7250 : 55 + ((row * 11) % 47);
    return [row >= 10 && row < 16 ? 999 : age, sex, [3, 4].includes(row) ? "pending" : crea, weight, row === 30 ? "see notes" : row % 7, died].join();
  };
  const rows = Array.from({ length: 200 }, (_, row) => line(row));
  return ["age,sex,crea,weight,score,died", "years,,µmol/L,kg,,", ...rows, "", "* crea: on admission"].join("\n");
}

test("a labelled SPSS file becomes a labelled calculator with no typing", async ({ page, studio }) => {
  const fetched = () => page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name).join());
  expect(await fetched()).not.toMatch(CONVERTER);
  await studio.give({ "cohort.sav": fixture("datasets/cohort.sav") });
  expect(await fetched()).toMatch(CONVERTER);
  await studio.choose("Column to predict", "died");
  await studio.train({});
  await goTo(page, "Calculator");
  await expect(heading(page)).toHaveText("Death in hospital");
  const calculator = new Calculator(page);
  await calculator.enter({ "Age at admission": "70", Sex: "Female", "Creatinine, µmol/L": "150", Diabetes: "Yes" });
  await expect(calculator.waterfall).toHaveAccessibleName(/Diabetes/);
});

for (const file of ["cohort.dta", "cohort.zsav", "cohort.sas7bdat", "cohort.xpt", "cohort.parquet"]) {
  test(`${file} opens, and is refused if it is cut short`, async ({ studio }) => {
    await studio.give({ [file]: fixture(`datasets/${file}`).subarray(0, 3001) });
    await expect(studio.problem).toContainText("is damaged");
    await studio.give({ [file]: fixture(`datasets/${file}`) });
    await studio.choose("Column to predict", "died");
    await expect(studio.confirmButton).toContainText("of 200");
  });
}

test("a sheet with five faults becomes a model without leaving the page", async ({ page, studio, cli }) => {
  await studio.give({ "ward.csv": faultySheet() });
  await expect(page.getByText("Read row 2 as the columns’ units")).toBeVisible();
  await expect(page.getByText("Left out 1 note under the table")).toBeVisible();
  await studio.choose("Column to predict", "died");
  await expect(studio.confirmButton).toBeDisabled();
  const cells = page.getByRole("region", { name: "Cells to check" });
  await audit(page, cells);
  const mend = async (cell, button, typed) => {
    const group = cells.getByRole("group", { name: cell, exact: true });
    if (typed) await group.getByRole("textbox").fill(typed);
    await press(group, button);
    await expect(group).toHaveCount(0);
  };
  await mend("pending", "Treat as missing");
  await mend("999", "Treat as missing");
  await mend("femal", "Replace");
  await mend("7250", "Replace", "72.5");
  await press(studio.item("Cells of score"), "Leave the column out");
  await studio.train();

  const model = await studio.publish("Model file");
  expect((await studio.publish("Recipe")).toString()).not.toMatch(/7250|72\.5|pending|femal"/);
  const recipe = (await studio.download(page.getByRole("button", { name: "Download the settings" }))).toString();
  expect(recipe).not.toMatch(/7250|pending|femal"/);
  cli(["train", "ward.csv", "--recipe", "r.toml", "-o", "m.rgm"], { "ward.csv": faultySheet(), "r.toml": recipe });
  expect(cli.read("m.rgm").equals(model)).toBe(true);
});

test("two dates give an age", async ({ page, studio }) => {
  const row = (_, index) => `${1930 + (index % 60)}-06-0${1 + (index % 9)},2020-06-05,${Number((index % 60) + ((index * index) % 37) < 35)}`;
  await studio.give({ "dates.csv": ["born,seen,died", ...Array.from({ length: 180 }, row)].join("\n") });
  await studio.fill({ "Name of the new column": "age" });
  await studio.choose("From", "born");
  await studio.choose("To", "seen");
  await press(page, "Add the column");
  await expect(studio.item("age")).toContainText("30 to 90");
});

test("a REDCap export takes its dictionary, and an unclear second row is asked about", async ({ page, studio }) => {
  const dictionary = "field_name,form_name,field_type,field_label,select_choices_or_calculations\nage,entry,text,Age at entry,\n";
  await studio.give({ "export.csv": fixture("pitfalls/redcap_events.csv"), "dictionary.csv": dictionary });
  await expect(page.getByText("into one for each of 200 patients")).toBeVisible();
  await expect((await studio.edit("age")).getByRole("textbox", { name: "Label" })).toHaveValue("Age at entry");

  await studio.step("Open");
  await studio.give({ "t.csv": "a,b\nFirst reading,Second reading\n1,2\n3,4\n5,6\n" });
  await studio.choose("The row under the header holds", "The columns’ names");
  await expect(studio.item("First reading")).toBeVisible();
});
