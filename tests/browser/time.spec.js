// Risk over time, points scores, and regressions in print.

import { fixture, test } from "./studio.js";
import { audit, expect, firstRecord, goTo, numbersIn, press, rowsOf, tableOfChart } from "./support.js";

const FILES = { "t.csv": fixture("hazards/cohort.csv"), "p.csv": "age,crea,diabetes,centre\n70,2.5,1,west\n" };
const PATIENT = { age: "70", crea: "2.5", diabetes: "Yes", centre: "west" };
const EVENT = ["--outcome", "status", "--positive", "dialysis"];
const IN_TIME = ["--time", "months", "--horizon", "36", "--time-unit", "months"];

function trained(cli, ...flags) {
  cli(["train", "t.csv", ...EVENT, ...IN_TIME, ...flags, "-o", "m.rgm"], FILES);
  return cli.read("m.rgm");
}

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("the reader moves the horizon, and the risk and its explanation follow", async ({ open, page, cli }) => {
      const calculator = await open(trained(cli, "--competing", "died"));
      await calculator.enter(PATIENT);
      await press(page.getByRole("group", { name: "View" }), "Table");
      const slider = page.getByRole("slider", { name: "Horizon" });
      for (const key of ["ArrowLeft", "Home", "End"]) {
        await slider.press(key);
        await calculator.settled();
        const [months] = numbersIn(await slider.getAttribute("aria-valuetext"));
        const { risk } = firstRecord(cli(["predict", "m.rgm", "p.csv", "--at", String(months)]));
        expect(Math.abs(numbersIn(await calculator.gauge.getAttribute("aria-label"))[0] - 100 * risk)).toBeLessThan(0.51);
        const explained = async () => numbersIn((await rowsOf(page.getByRole("table").last())).at(-1).join(" ")).at(-1);
        await expect.poll(async () => Math.abs((await explained()) - 100 * risk)).toBeLessThan(0.051);
      }
      const series = (await tableOfChart(page, "Risk over time")).map(([name]) => name);
      expect(series).toEqual(expect.arrayContaining(["The event", "A competing event first"]));
      await audit(page, slider);
    });

    test("a Cox model shows its ratios, nomogram and equation", async ({ open, page, cli, studio }) => {
      await open(trained(cli, "--negative", "died", "--negative", "censored", "--model", "cox"));
      await goTo(page, "Model");
      await audit(page, page.getByRole("img", { name: "Nomogram" }));
      expect((await rowsOf(page.getByRole("table", { name: "Hazard ratios" }))).join()).toContain("diabetes: Yes against No");
      const file = await studio.download(page.getByRole("button", { name: "Download the formula file" }));
      expect(file.toString()).toBe(cli(["equation", "m.rgm"]));
    });
  });
}

test("a score shows its points", async ({ open, page, cli }) => {
  cli(["import", "f.txt", "-o", "m.rgm"], { "f.txt": fixture("hazards/points.txt") });
  const calculator = await open(cli.read("m.rgm"));
  await calculator.enter({ age: "80", pulse: "120", sbp: "90", confused: "no" });
  await expect(page.getByRole("region", { name: "Points" })).toContainText("5 points");
  await expect(calculator.result).toContainText("35%");
});

test("a formula's mistake is shown with its line as it is typed", async ({ studio, page }) => {
  await press(page, "Type a published formula");
  const box = page.getByRole("textbox", { name: "Formula" });
  await box.fill("lp = 0.05 * age\nrisk = 1 - 0.9 ^ exp(lp");
  await expect(box).toHaveAccessibleDescription(/line 2.*risk = 1 - 0.9/i);
  await box.fill(fixture("hazards/kfre.txt").toString());
  await expect(box).toHaveAttribute("aria-invalid", "false");
  await press(page, "Import");
  await studio.idle();
  await goTo(page, "Calculator");
  await expect(page.getByRole("slider", { name: "Horizon" })).toHaveAttribute("aria-valuetext", "within 5 years");
});
