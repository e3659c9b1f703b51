// Validating a model on another cohort, and taking the results to a paper.

import { fixture, test } from "./studio.js";
import { audit, expect, goTo, numbersIn, press, rowsOf } from "./support.js";

const COHORT = fixture("validation/cohort.csv");
const VALIDATE = ["validate", "m.rgm", "t.csv", "--outcome", "died"];
const card = (page, name) => page.getByRole("region", { name, exact: true });

async function validated(studio, cli, earlier = {}) {
  cli(["import", "f.txt", "-o", "m.rgm"], { "f.txt": "log-odds = -1.2 + 1.1 * x\ntypical x = 0 (-3 to 3)", "t.csv": COHORT });
  for (const [name, file] of Object.entries({ ...earlier, "m.rgm": cli.read("m.rgm") })) {
    await studio.step("Open");
    await studio.give({ [name]: file });
  }
  await studio.step("Use");
  await studio.give({ "t.csv": COHORT });
  await studio.choose("Outcome column", "died");
}

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("a validation by hospital and against a rival is the command line's, and can be recorded", async ({ studio, page, cli }) => {
      await validated(studio, cli);
      await studio.choose("Compare with", "older");
      await studio.choose("Also measure by", "hospital");
      await studio.fill({ "Decision curve from and to, in percent": "5; 40", "This cohort’s short name": "Elsewhere" });
      await audit(page, card(page, "AUC by group"));
      await expect(page.locator("[aria-busy=true]:visible")).toHaveCount(0);
      const flags = ["--against", "older", "--by", "hospital", "--thresholds", "0.05,0.4", "--source", "Elsewhere"];
      cli([...VALIDATE, ...flags, "--save", "out", "--record", "tested.rgm"]);
      for (const [title, format, file] of [
        ["Calibration", "SVG", "calibration.svg"],
        ["Decision curve", "SVG", "decision-curve.svg"],
        ["By group", "CSV", "by-group.csv"],
        ["Against a rival", "CSV", "against-a-rival.csv"],
      ]) {
        const saved = await studio.download(card(page, title).getByRole("button", { name: format }));
        expect(saved.toString()).toBe(cli.read(`out/${file}`).toString());
      }
      const report = await studio.download(page.getByRole("button", { name: "Download the validation report" }));
      expect(report.toString()).toBe(cli.read("out/report.html").toString());

      await press(page, "Record it on the model");
      await expect(page).toHaveURL(/evaluate$/);
      await goTo(page, "Calculator");
      await expect(card(page, "Where it was tested")).toContainText("Tested on Elsewhere, 1,200 patients");
    });
  });
}

test("a figure is a PNG at 300 dpi, and a table is copied for a word processor", async ({ studio, page, cli, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await validated(studio, cli);
  for (const [label, dots] of [["One column, 85 mm", 1004], ["Two columns, 175 mm", 2067]]) {
    await studio.choose("Width of saved figures", label);
    const png = await studio.download(card(page, "ROC curve").getByRole("button", { name: "PNG" }));
    expect([png.readUInt32BE(16), png.readUInt32BE(png.indexOf("pHYs") + 4)]).toEqual([dots, 11811]);
  }
  await press(card(page, "Measures"), "Copy");
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  const html = await page.evaluate(async () => (await (await navigator.clipboard.read())[0].getType("text/html")).text());
  expect(html).toMatch(/<table.*Observed over expected.*<\/table>.*ICI and E90/s);
});

test("a stored model is a rival, a bad choice can be undone, and the next table starts afresh", async ({ studio, page, cli }) => {
  cli(["import", "g.txt", "-o", "rival.rgm"], { "g.txt": "log-odds = -9 + 0.8 * score\ntypical score = 10 (5 to 14)" });
  await validated(studio, cli, { "rival.rgm": cli.read("rival.rgm") });
  await studio.choose("Compare with", "hospital");
  await expect(card(page, "On this cohort")).toContainText("is not a number");
  await page.getByRole("combobox", { name: "Compare with" }).selectOption({ index: 1 });
  const [{ auc_difference: expected }] = JSON.parse(cli([...VALIDATE, "--against", "rival.rgm", "--json"])).against;
  const [auc] = await rowsOf(page.getByRole("table", { name: "Against a rival" }));
  expect(numbersIn(auc[5])[0]).toBeCloseTo(expected.estimate, 4);

  await studio.give({ "other.csv": COHORT.toString().replace("older", "newer") });
  await studio.choose("Outcome column", "died");
  await expect(card(page, "Measures")).toBeVisible();
  await expect(card(page, "Against a rival")).toHaveCount(0);
});

test("a training leaves out each centre, and the Model page shows them", async ({ studio, page }) => {
  await studio.give({ "t.csv": COHORT, "r.toml": "outcome = { column = 'died', positive = ['1'] }\ncolumns.include = ['x', 'score']" });
  await studio.confirmButton.click();
  await studio.choose("Centre, to leave out each in turn", "hospital");
  await studio.fill({ Members: "3" });
  await press(page, "Train");
  await expect(card(page, "Observed over expected by group")).toBeVisible({ timeout: 100_000 });
  await goTo(page, "Model");
  const rows = await rowsOf(page.getByRole("table", { name: "Each centre, when it was left out" }));
  expect(rows.map(([name]) => name)).toEqual([..."ABCDEF", "Summary", "A new centre"]);
});
