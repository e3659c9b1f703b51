import { fixture, heading, test } from "./studio.js";
import { audit, expect, goTo, press, rowsOf } from "./support.js";

const COHORT = fixture("statistics/cohort.csv");
const expected = JSON.parse(fixture("statistics/expected.json"));
const card = (page, name) => page.getByRole("region", { name, exact: true });

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("each topic shows what the command line finds, and its steps reach the model", async ({ studio, page, cli }) => {
      const same = async (title, format, file) => {
        await audit(page, card(page, title));
        await expect(page.locator("[aria-busy=true]:visible")).toHaveCount(0);
        const saved = await studio.download(card(page, title).getByRole("button", { name: format }));
        expect(saved.toString()).toBe(cli.read(`out/${file}`).toString());
      };
      await studio.give({ "cohort.csv": COHORT });
      await studio.choose("Column to predict", "died");
      await studio.choose("Follow-up time, for a time-to-event outcome", "months");
      await expect(studio.guards).toContainText("needs a horizon");
      await studio.fill({ Horizon: "12" });
      await studio.choose("Unit of time", "months");
      await studio.confirmButton.click();
      await studio.step("Cohort");

      await press(page, "Survival");
      await studio.choose("Group by", "ward");
      await expect(card(page, "Survival")).toContainText(`chi-square ${expected.survival_by_ward.log_rank.chi_square.toFixed(5)}`);
      const timed = ["--time", "months", "--horizon", "12", "--time-unit", "months", "--save", "out"];
      cli(["survival", "t.csv", "--event", "died", "--by", "ward", ...timed], { "t.csv": COHORT });
      await same("Kaplan-Meier", "SVG", "kaplan-meier.svg");

      await press(page, "Who is included");
      const conditions = "Conditions that a row must meet, one to a line";
      await studio.fill({ [conditions]: "hight > 155" });
      await expect(studio.problem).toContainText("no column “hight”");
      await studio.fill({ [conditions]: "height > 155" });
      timed.push("--where", "height > 155");
      cli(["describe", "t.csv", "--by", "died", ...timed]);
      await same("Who is included", "CSV", "who-is-included.csv");
      await press(page, "Baseline table");
      await same("Baseline table", "CSV", "baseline-table.csv");

      await press(page, "Missing data");
      await studio.choose("Fill blanks by", "MICE with predictive mean matching");
      await studio.fill({ "Drop columns over this % blank": "60" });
      await expect(page.getByText("Dropped “rare_test”")).toBeVisible();
      await audit(page, card(page, "Patterns of blanks"));
      await press(page, "Selection");
      for (const name of ["Correlation", "Boruta", "Recursive elimination"]) await page.getByRole("checkbox", { name }).check();
      await press(page, "Run the selection");
      expect((await rowsOf(page.getByRole("table", { name: "Votes" })))[0].slice(0, 2)).toEqual(["lactate", "yes"]);
      await audit(page, card(page, "Stability"));

      await studio.step("Review");
      await studio.train();
      cli(["train", "t.csv", "--recipe", "r.toml", "-o", "m.rgm"], { "r.toml": await studio.publish("Recipe") });
      expect((await studio.publish("Model file")).equals(cli.read("m.rgm"))).toBe(true);
      await goTo(page, "Model");
      await expect(heading(page)).toHaveText("died within 12 months");
      await expect(page.getByText("Estimated from the other inputs, as in training")).toBeVisible();
    });
  });
}

test("timed measurements become a calculator of kidney injury", async ({ studio, page, cli }) => {
  // Creatinine rises on the second day in most of those with a high lactate, and on the first in a few.
  const patient = (_, id) => {
    const lactate = 1 + ((id * 37) % 60) / 10;
    const [early, late] = [id % 20 === 0, lactate + 2 * Math.sin(id * id) > 4.5].map((rises) => (rises ? 1.6 : 1));
    return [`00:00,Age,${40 + (id % 45)}`, `02:10,Lactate,${lactate}`, "01:00,Creatinine,1", `20:30,Creatinine,${early}`, `47:30,Creatinine,${late}`].map((row) => `${id},${row}`);
  };
  const long = ["RecordID,Time,Parameter,Value", ...Array.from({ length: 200 }, patient).flat()].join("\n");
  await studio.give({ "long.csv": long });
  await page.getByRole("checkbox", { name: /^Label acute kidney injury/ }).check();
  await audit(page, page.getByText("Injury by hour"));
  await press(page, "Make one row per patient");
  await expect(studio.problem).toContainText("hour 72, is beyond the longest follow-up");
  await studio.fill({ "Injury by hour": "48" });
  await press(page, "Make one row per patient");
  await expect(studio.guards).toContainText("Left out 10 rows with kidney injury already in the window");
  const wide = await studio.download(page.getByRole("group", { name: "One row per patient" }).getByRole("button", { name: "CSV" }));
  expect(wide.toString().slice(1)).toBe(cli(["kdigo", "long.csv", "--horizon", "48"], { "long.csv": long }));

  await page.reload();
  await studio.step("Open");
  await studio.give({ "long.csv": long });
  await studio.train();
  cli(["train", "long.csv", "--recipe", "r.toml", "-o", "m.rgm"], { "r.toml": await studio.publish("Recipe") });
  expect((await studio.publish("Model file")).equals(cli.read("m.rgm"))).toBe(true);
  await goTo(page, "Calculator");
  await expect(heading(page)).toHaveText("Acute kidney injury from hour 24 to 48");
  await expect(page.getByRole("textbox", { name: "Lactate" })).toBeVisible();
});
