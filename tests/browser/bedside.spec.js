// What the calculator offers around the result.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import {
  Calculator, CIRRHOSIS, expect, firstRecord, numbersIn, patientTable, pixels, press, rowsOf,
  SHIPPED, tableOfChart, test,
} from "./support.js";

const FINGERPRINT = createHash("sha256").update(readFileSync(SHIPPED)).digest("hex").slice(0, 12);
const rangeOf = async (calculator) => numbersIn(await calculator.result.innerText()).slice(0, 2);
const described = (calculator) => calculator.waterfall.getAttribute("aria-label");

test("the most useful input is one click away, and narrows the range", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  const next = page.getByRole("region", { name: "Most useful next" });
  await expect(next.getByRole("button").first()).toHaveAccessibleName(/^Add Bilirubin/);
  await next.getByText("The rest").click();
  await expect(next.getByRole("button", { name: /^Add/ })).toHaveCount(12);

  const [low, high] = await rangeOf(calculator);
  await next.getByRole("button").first().click();
  await expect(calculator.field("Bilirubin")).toBeFocused();
  await calculator.enter({ Bilirubin: "0.8" });
  const [newLow, newHigh] = await rangeOf(calculator);
  expect(newHigh - newLow).toBeLessThan(high - low - 5);
  await expect(next.getByRole("button", { name: /Bilirubin/ })).toHaveCount(0);
});

test("switching units converts the value and never changes the result", async ({ calculator, page }) => {
  await calculator.enter({ ...CIRRHOSIS, Temperature: "38.5", Albumin: "2.8" });
  const before = await described(calculator);
  await page.getByLabel("Unit of Creatinine").selectOption("µmol/L");
  await expect(calculator.field("Creatinine")).toHaveValue("212.2");
  await expect(calculator.field("Albumin")).toHaveValue("2.8");
  await press(page, "SI");
  await expect(calculator.field("Albumin")).toHaveValue("28");
  await press(page, "Conventional");
  await expect(calculator.field("Creatinine")).toHaveValue("2.4");
  await expect(calculator.field("Temperature")).toHaveValue("101.3");
  await expect(calculator.waterfall).toHaveAccessibleName(before);

  await press(page, "SI");
  await page.reload();
  await calculator.enter({ ...CIRRHOSIS, Creatinine: "212.16", Temperature: "38.5", Albumin: "28" });
  await expect(calculator.waterfall).toHaveAccessibleName(before);
});

test("a value that suits the other unit is asked about", async ({ calculator, page }) => {
  await calculator.enter({ Creatinine: "212" });
  await expect(calculator.field("Creatinine")).toHaveAccessibleDescription(/Which did you mean\?/);
  await expect(calculator.result).toHaveText("–Check Creatinine");
  await expect(page.getByRole("button", { name: "212 mg/dL" })).toHaveCount(0);
  await press(page, "212 µmol/L");
  await expect(page.getByText(/raised most by Creatinine \(212 µmol\/L\)/)).toBeVisible();

  await calculator.enter({ Bilirubin: "45" });
  await expect(calculator.result).toHaveText("–Check Bilirubin");
  await press(page, "45 mg/dL");
  await expect(page.getByText(/Bilirubin \(45 mg\/dL\)/)).toBeVisible();
});

test("the result is given in 100 people, both ways round, with its drivers", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  const [low, high] = await rangeOf(calculator);
  const words = `${low} to ${high} would have died and ${100 - high} to ${100 - low} would have survived`;
  await expect(page.getByText(words)).toBeVisible();
  await expect(page.getByRole("img", { name: /^100 people/ })).toHaveAccessibleName(new RegExp(words));
  await expect(page.getByText(/raised most by Creatinine \(2.4 mg\/dL\) and/)).toBeVisible();
});

test("what-if gives the command line's risk at another value", async ({ calculator, page, cli }) => {
  await calculator.enter(CIRRHOSIS);
  await press(page, "What if");
  const risk = (values) => {
    const files = { "p.csv": patientTable({ dzgroup: "Cirrhosis", age: 74, crea: 2.4, ...values }) };
    return `${(100 * firstRecord(cli(["predict", SHIPPED, "p.csv"], files)).risk).toFixed(1)}%`;
  };
  const byAge = await tableOfChart(page, "Risk by Age");
  const [, age, shown] = byAge.find(([series]) => series === "This patient");
  expect(shown).toBe(risk({ age }));
  expect(byAge.find(([series]) => series === "Threshold")[2]).toBe("26.7%");

  await page.getByLabel("Input to vary").selectOption("Diagnosis");
  const byLevel = await tableOfChart(page, "Risk by Diagnosis");
  expect(byLevel.find(([level]) => level === "Heart failure")[1]).toBe(risk({ dzgroup: "CHF" }));
});

test("a pinned patient is compared with an edited copy, and can be restored", async ({ calculator, page }) => {
  await calculator.example(1);
  const before = (await rangeOf(calculator)).join("–");
  await press(page, "Pin to compare");
  await calculator.enter({ Age: "35" });
  const now = (await rangeOf(calculator)).join("–");
  await expect.poll(() => rowsOf(page.getByRole("table", { name: "Comparison" }))).toEqual([
    ["Age", "78 years", "35 years"],
    ["Risk", `${before}%`, `${now}%`],
    ["Best estimate", expect.any(String), expect.any(String)],
  ]);
  await press(page, "Go back to the pinned patient");
  await expect(calculator.field("Age")).toHaveValue("78");
  await expect(page.getByRole("table", { name: "Comparison" })).toHaveCount(0);
});

test("the members' spread is shown, and each member's terms add up", async ({ calculator, page }) => {
  await calculator.example(1);
  await press(page, "Members");
  const [, , highest, , member] = numbersIn(await page.getByText(/The 100 members give/).innerText());
  const spread = await tableOfChart(page, "The members’ risks");
  expect(spread.reduce((sum, [, , count]) => sum + Number(count), 0)).toBe(100);
  await expect(page.getByRole("region", { name: "Why" })).not.toContainText(/confidence/i);

  const [name, , , logOdds] = (await tableOfChart(page, "The member’s own terms")).at(-1);
  expect(name).toBe(`Member ${member} (${highest.toFixed(1)}%)`);
  expect(Math.abs(100 / (1 + Math.exp(-numbersIn(logOdds)[0])) - highest)).toBeLessThan(0.2);
  await page.getByLabel("Member to explain").selectOption("Member 7");
  await expect(page.getByRole("rowheader", { name: /^Member 7 / })).toBeVisible();
});

test("each bar's details come by pointer and by keyboard", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  await calculator.waterfall.hover({ position: { x: 40, y: 58 } });
  const detail = page.getByText(/^Creatinine, 2.4 mg\/dL: \+[\d.]+ points, from [\d.]+% to [\d.]+%$/);
  await expect(detail).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(detail).toHaveCount(0);
  await calculator.waterfall.press("ArrowDown");
  await expect(detail).toBeVisible();
});

test("the log-odds scale is the command line's", async ({ calculator, page, cli }) => {
  const files = { "p.csv": patientTable({ dzgroup: "Cirrhosis", age: 74, crea: 2.4 }) };
  const { values } = JSON.parse(cli(["explain", SHIPPED, "p.csv", "--scale", "log-odds"], files));
  await calculator.enter(CIRRHOSIS);
  await press(page, "Log-odds");
  await expect.poll(() => described(calculator)).toContain(`Creatinine +${values.crea.toFixed(2)};`);
});

test("the colours can be swapped, and that is remembered", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  await expect(calculator.waterfall).toHaveAttribute("tabindex", "0");
  const before = await pixels(calculator.waterfall);
  await page.getByLabel("Use blue for higher risk").check();
  await expect.poll(async () => (await pixels(calculator.waterfall)) === before).toBe(false);
  await page.reload();
  await calculator.enter(CIRRHOSIS);
  await expect(page.getByLabel("Use blue for higher risk")).toBeChecked();
});

test("the waterfall downloads as SVG and PNG", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  const download = async (name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
    return readFileSync(await file.path());
  };
  const svg = (await download("Download SVG")).toString();
  const text = await page.evaluate((it) => new DOMParser().parseFromString(it, "image/svg+xml").documentElement.textContent, svg);
  for (const words of ["Creatinine", "2.4 mg/dL", FINGERPRINT, "Not a medical device"]) expect(text).toContain(words);
  const png = await download("Download PNG");
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBe(3 * Number(svg.match(/width="(\d+)"/)[1]));
});

test("the report says all that it must, on one page", async ({ calculator, page }) => {
  await calculator.example(1);
  await press(page, "Remove Albumin");
  await calculator.settled();
  const [low, high] = await rangeOf(calculator);
  await page.getByRole("link", { name: "Report" }).click();
  const report = page.getByRole("article", { name: "Death in hospital" });
  for (const words of [`Risk ${low}`, `${high}%`, "3.1 mg/dL", "Not entered: Albumin.", FINGERPRINT, "Not a medical device"]) {
    await expect(report).toContainText(words);
  }
  await expect(report.getByRole("img", { name: /^Waterfall/ })).toHaveJSProperty("naturalWidth", 680);
  for (const format of ["A4", "Letter"]) {
    expect((await page.pdf({ format })).toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(1);
  }
  await page.reload();
  await expect(page.getByText("There is nothing to report.")).toBeVisible();
});

test("a share link is made on request, and only its fragment holds the patient", async ({ calculator, page, browser, site }) => {
  await calculator.enter({ ...CIRRHOSIS, Bilirubin: "45" });
  await press(page, "45 mg/dL");
  await page.getByLabel("Unit of Creatinine").selectOption("µmol/L");
  await calculator.enter({ Creatinine: "213,7" });
  await page.getByLabel("Threshold in percent").fill("12.5");
  await press(page, "Share");
  const link = await page.getByLabel("Link to this patient").inputValue();
  expect(page.url()).toBe(site.url);
  expect(link.split("#")[0]).toBe(site.url);

  const other = new Calculator(await browser.newPage());
  await other.page.goto(link);
  await expect(other.waterfall).toHaveAccessibleName(await described(calculator));
  await expect(other.field("Creatinine")).toHaveValue("213,7");
  await expect(other.page.getByLabel("Threshold in percent")).toHaveValue("12.5");
  await expect(other.page.getByText("This link")).toHaveCount(0);
  await other.enter({ Age: "50" });
  expect(other.page.url()).toBe(`${site.url}#/`);
  expect(JSON.stringify(site.requests.map(({ url, headers }) => [url, headers]))).not.toContain("Cirrhosis");
  await other.page.close();
});

test("what a link gets wrong is named, and never scored silently", async ({ calculator, page, site }) => {
  await page.goto(`${site.url}#/?in.dzgroup=<b>Asthma&in.height=2&in.crea=9&unit.crea=g&model=000000000000`);
  await expect(calculator.result).toHaveText("–Check Diagnosis");
  await expect(calculator.field("Diagnosis")).toHaveAccessibleDescription(/“<b>Asthma” is not a known level/);
  for (const words of ["another model", "no input “height”", "Creatinine is in g"]) {
    await expect(page.getByText(words)).toBeVisible();
  }
  await calculator.enter({ Diagnosis: "Not entered" });
  await expect(calculator.result).toContainText("Nothing entered yet");
});
