import { serve } from "./server.js";
import { audit, Calculator, CIRRHOSIS, expect, goTo, importedModel, keptOffline, MODEL, press, test } from "./support.js";

const heading = (page) => page.getByRole("heading", { level: 1 });

test("the site works offline after one visit", async ({ calculator, page, site }) => {
  await keptOffline(page);
  site.close();
  await page.reload();
  await calculator.enter(CIRRHOSIS);
  await expect(calculator.waterfall).toHaveAccessibleName(/Creatinine \+/);
  await page.goto(`${site.url}index.html#/model`);
  await expect(page.getByRole("img", { name: "Importance" })).toBeVisible();
});

test("a new deployment is used at once, and replaces the cached one", async ({ calculator, page, site, cli }) => {
  await keptOffline(page);
  const original = site.requests.find(({ name }) => name === "index.html").bytes.toString();
  const oldStyles = original.match(/pages-\w+\.css/)[0];
  const model = importedModel(cli);
  site.files.set("index.html", original.replace(oldStyles, "new.css")).set("new.css", "p {}").set(MODEL, model);
  await page.reload();
  await expect(heading(page)).toHaveText("Imported model");
  await keptOffline(page, model.length);
  await expect.poll(() => page.evaluate(async (name) => Boolean(await caches.match(name)), oldStyles)).toBe(false);

  // A deployment that does not open leaves the last good one in place.
  site.files.set(MODEL, "junk");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("not a riskglass model");
  site.close();
  await page.reload();
  await expect(heading(page)).toHaveText("Imported model");
  await expect(calculator.result).toContainText("Nothing entered yet");
});

test("it works in another origin's frame", async ({ page, site }) => {
  const host = await serve();
  host.files.set("index.html", `<!doctype html><iframe title="Calculator" src="${site.url}" width="1000" height="800"></iframe>`);
  await page.goto(host.url);
  const calculator = new Calculator(await (await page.getByTitle("Calculator").elementHandle()).contentFrame());
  await calculator.enter(CIRRHOSIS);
  await expect(calculator.waterfall).toHaveAccessibleName(/Creatinine \+/);
  host.close();
});

test("the security policy stops requests to other origins", async ({ calculator }) => {
  const other = await serve();
  const blocked = await calculator.page.evaluate(async (url) => {
    const image = Object.assign(new Image(), { src: url });
    const attempts = [fetch(url, { mode: "no-cors" }), image.decode(), import(url)];
    return (await Promise.allSettled(attempts)).map(({ status }) => status);
  }, other.url);
  expect(blocked).toEqual(["rejected", "rejected", "rejected"]);
  expect(other.requests).toEqual([]);
  other.close();
});

test("back, forward and reload work, and the patient survives a change of page", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  await goTo(page, "Model");
  await goTo(page, "Learn");
  await goTo(page, "Background");
  await expect(heading(page)).toBeFocused();
  for (const title of ["Learn", "Model", "Calculator"]) {
    await page.goBack();
    await expect(page).toHaveTitle(new RegExp(title));
  }
  await expect(calculator.field("Diagnosis")).toHaveValue("Cirrhosis");
  await expect(calculator.waterfall).toHaveAccessibleName(/Creatinine \+/);
  for (const words of ["Model card", "Build a Shapley value", "Compared with whom?"]) {
    await page.goForward();
    await page.reload();
    await expect(page.getByRole("heading", { name: words })).toBeVisible();
  }
});

test("the keyboard alone reaches every control of the calculator", async ({ calculator, page }) => {
  await calculator.enter(CIRRHOSIS);
  const controls = page.locator(":is(a, button, input, select, summary, [tabindex='0']):visible");
  await expect(calculator.waterfall).toHaveAttribute("tabindex", "0");
  await controls.first().focus();
  for (const control of await controls.all()) {
    await expect(control).toBeFocused();
    await page.keyboard.press("Tab");
  }
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 1280], ["light", 320], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("no page has an axe violation or scrolls sideways", async ({ calculator, page }) => {
      test.slow();
      await audit(page, calculator.gauge);
      await calculator.enter({ Age: "115", Creatinine: "212" });
      await calculator.picker.click();
      await audit(page, page.getByRole("listbox"));
      await calculator.example(2);
      await press(page, "Pin to compare");
      await calculator.example(3);
      await press(page, "Share");
      await audit(page, calculator.waterfall);
      await calculator.example(1);
      for (const [view, ready] of [["Table", "Average patient"], ["What if", "Input to vary"], ["Members", "100 members give"]]) {
        await press(page.getByRole("group", { name: "View" }), view);
        await page.evaluate(() => scrollTo(0, 0));
        await audit(page, page.getByText(ready));
      }
      await page.getByRole("link", { name: "Report" }).click();
      await audit(page, page.getByRole("article"));
      await goTo(page, "Model");
      for (const name of ["Inputs", "Recipe", "Table of Age"]) await page.getByLabel(name, { exact: true }).first().click();
      await audit(page, page.getByRole("table", { name: "Age", exact: true }));
      await goTo(page, "Learn");
      for (const lesson of await page.getByRole("navigation", { name: "Lessons" }).getByRole("link").all()) {
        await lesson.click();
        await audit(page, page.locator(".finding", { hasText: /\d/ }));
      }
    });
  });
}
