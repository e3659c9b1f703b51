import { fixture, heading, Studio, test } from "./studio.js";
import { audit, expect, firstRecord, goTo, numbersIn, press } from "./support.js";

const TRAIN = fixture("interpret/train.csv").toString();
const [HEADER, ...ROWS] = TRAIN.trim().split("\n");
// Splits at the commas that are outside quotation marks.
const cellsOf = (line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/);
const table = (header, row) => [header, ...ROWS.map((line, index) => row(cellsOf(line), index))].join("\n");

async function trained(studio) {
  await studio.give({ "cohort.csv": TRAIN });
  await studio.choose("Column to predict", "died");
  await studio.train({ Members: "3", "What is predicted": "Ward deaths" });
}

test("what is set in review reaches the model, which is the command line's", async ({ studio, page, cli }) => {
  const rows = ([age, lactate, smoker, ward, died], index) =>
    [`P${index >> 1}`, index % 9 ? age : -99, lactate, smoker, ward, died === "1" ? ["early", "late"][index % 2] : "home"];
  const csv = table("who,age,lactate,smoker,ward,end", rows);
  await studio.give({ "cohort.csv": csv });
  await expect(studio.item("who")).toContainText("looks like an identifier");
  await studio.choose("Column to predict", "end");
  await expect(studio.confirmButton).toBeDisabled();
  for (const name of [/^early/, /^late/]) await page.getByRole("checkbox", { name }).check();
  const deaths = ROWS.filter((line) => line.endsWith(",1")).length;
  await expect(studio.confirmButton).toHaveText(`Confirm ${deaths} of ${ROWS.length}, and go on`);
  await studio.choose("Patient id, if a patient can have several rows", "who");

  await press(page.getByRole("group", { name: "-99", exact: true }), "Treat as missing");
  const age = await studio.edit("age");
  await studio.fill({ Label: "Age", Unit: "years", "Possible range": "old" }, age);
  await expect(age).toContainText("Write two numbers");
  await studio.fill({ "Possible range": "0 to 1,250" }, age);
  await expect(age).toContainText("could mean 1250 or 1.25");
  await studio.fill({ "Possible range": "18-110" }, age);
  await studio.choose("As the value rises, the risk", "Only rises", age);
  const lactate = await studio.edit("lactate");
  await studio.choose("As the value rises, the risk", "Falls, then rises (a U)", lactate);
  await studio.fill({ "Normal range, where the risk is lowest": "0.5 to 2" }, lactate);
  await lactate.getByLabel("Always keep it in the model").check();
  const ward = await studio.edit("ward");
  await ward.getByRole("combobox", { name: "Level with the lowest risk" }).selectOption({ index: 1 });
  await ward.getByRole("combobox", { name: "Level 2 in order of risk" }).selectOption({ index: 2 });
  await expect(studio.guards).toContainText(/Riley’s criteria ask for [\d,]+ patients, and there are/);
  const smoker = await studio.edit("smoker");
  await studio.choose("Kind", "Category", smoker);
  await studio.fill({ "Name for “1.0”": "Smokes" }, smoker);
  await studio.train();

  const [model, recipe] = [await studio.publish("Model file"), (await studio.publish("Recipe")).toString()];
  for (const line of ['missing = ["-99"]', "possible = [18.0, 110.0]", 'monotone = "increasing"', 'patient = "who"', "u_shape = [0.5, 2.0]", 'force = ["lactate"]', "order = ["]) {
    expect(recipe).toContain(line);
  }
  cli(["train", "t.csv", "--recipe", "r.toml", "-o", "m.rgm"], { "t.csv": csv, "r.toml": recipe });
  expect(model.equals(cli.read("m.rgm"))).toBe(true);
  await goTo(page, "Calculator");
  await expect(page.getByText(/^Small cohort/)).toBeVisible();
  await expect(page.getByRole("option", { name: "Smokes" })).toBeAttached();
});

test("columns that give the outcome away stop the run until excluded or allowed", async ({ studio, page }) => {
  const rows = (cells, index) => [...cells, 10 * cells[4] + (index % 7) / 10, cells[4] === "1" ? "" : index % 5];
  await studio.give({ "cohort.csv": table(`${HEADER},stay,visit`, rows) });
  await studio.choose("Column to predict", "died");
  const leaks = studio.guards.getByRole("list", { name: "give the outcome away" }).getByRole("listitem");
  await expect(leaks).toHaveText([/“stay”: alone it gives an AUC of 1/, /“visit”: 100% of the \d+ patients with a blank/]);
  await expect(studio.confirmButton).toBeDisabled();
  await studio.step("Train");
  await expect(page.getByRole("button", { name: "Train" })).toHaveCount(0);
  await studio.step("Review");
  await press(leaks.first(), "Exclude");
  await expect(page.getByLabel("Use stay")).not.toBeChecked();
  await expect(leaks).toHaveCount(1);
  await press(leaks, "Allow");
  await expect(studio.confirmButton).toBeEnabled();
  await expect(studio.item("visit")).toContainText("You allowed it");
});

test("a bad file says why, and what was open stays open", async ({ studio, page }) => {
  await studio.give({ "two.xlsx": fixture("workbooks/two.xlsx") });
  await studio.choose("Sheet", "2023");
  await studio.choose("Column to predict", "died");
  await expect(studio.guards).toContainText("at least 10 of each");
  await studio.step("Open");
  await studio.give({ "typo.csv": table(HEADER, (cells, index) => (index === 5 ? ["7o", ...cells.slice(1)] : cells)) });
  await expect(studio.item("Cells of age")).toContainText(/7o.*row 7/i);
  await studio.step("Open");
  for (const [name, content, message] of [
    ["ragged.csv", "a,b\n1,2\n1,2,3", "row 3 has 3 cells"],
    ["cut.xlsx", fixture("workbooks/two.xlsx").subarray(0, 900), "not a readable workbook"],
    ["cut.rgm", fixture("format1.rgm").subarray(0, 900), "cut short"],
    ["other.toml", "outcome.column = 'dead'", "no column “dead”"],
  ]) {
    await studio.give({ [name]: content });
    await expect(studio.problem).toContainText(new RegExp(`“${name}” could not be opened.*${message}`));
  }
  await studio.step("Review");
  await expect(page.getByText(/^typo.csv/)).toBeVisible();
});

test("each sample is ready to train, and a dropped file opens", async ({ studio, page }) => {
  for (const [name, tally] of [
    ["SUPPORT2", "1,150 of 4,301"],
    ["SUPPORT2, chronic disease", "187 of 1,912"],
    ["Indomethacin trial", "79 of 602"],
  ]) {
    await press(studio.item(name), "Open");
    await expect(studio.confirmButton).toContainText(tally);
    await expect(studio.confirmButton).toBeEnabled();
    await studio.step("Open");
  }
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.csv"));
    return transfer;
  }, TRAIN);
  await page.getByText("Drop a spreadsheet here").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText(`dropped.csv · ${ROWS.length} rows, 5 columns`)).toBeVisible();
});

test("training shows the time left, and cancelling ends its workers and loses nothing", async ({ studio, page }) => {
  await press(studio.item("Indomethacin trial"), "Open");
  await studio.confirmButton.click();
  await studio.fill({ Members: "0" });
  await expect(page.getByText("it must be from 1 to 1000")).toBeVisible();
  await studio.fill({ Members: "1000" });
  const idleWorkers = page.workers().length;
  await press(page, "Train");
  await expect(page.getByText(/\d+%, about \d+ (second|minute)s? left/)).toBeVisible();
  expect(page.workers().length).toBeGreaterThan(idleWorkers);
  await press(page, "Cancel");
  await expect.poll(() => page.workers().length).toBe(idleWorkers);
  await expect(page.getByRole("textbox", { name: "Members" })).toHaveValue("1000");
  await studio.step("Open");
  await expect(page.getByRole("button", { name: "Delete" })).toHaveCount(1);
});

test("a large table gets fewer workers, unless more are chosen", async ({ studio, page }) => {
  await page.evaluate(() => Object.defineProperty(navigator, "hardwareConcurrency", { value: 8 }));
  const workers = page.getByRole("combobox", { name: "Workers" });
  const open = async (rows) => {
    const names = Array.from({ length: 40 }, (_, column) => `x${column}_${rows}`);
    const line = (_, row) => [row % 2, ...names.map((__, column) => row % (61 + 2 * column))].join();
    await studio.step("Open");
    await studio.give({ "cohort.csv": [`died,${names}`, ...Array.from({ length: rows }, line)].join("\n") });
    await studio.choose("Column to predict", "died");
    await studio.confirmButton.click({ timeout: 60_000 });
  };
  await open(900);
  await expect(workers.locator(":checked")).toHaveText("8");
  await open(90_000);
  await expect(workers.locator(":checked")).toHaveText("2");
  await studio.choose("Workers", "5");
  await studio.step("Open");
  await studio.step("Train");
  await expect(workers.locator(":checked")).toHaveText("5");
});

test("a worker that fails gives a message, and the next try works", async ({ studio, page }) => {
  await studio.give({ "cohort.csv": TRAIN });
  await studio.choose("Column to predict", "died");
  await studio.confirmButton.click();
  await studio.fill({ Members: "3" });
  for (const failing of ["Prepare", "FitVariant"]) {
    await page.evaluate((name) => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (message) {
        const fails = Array.isArray(message) && (message[0] === name || new TextDecoder().decode(message[1].slice(0, 40)).includes(name));
        if (fails) Worker.prototype.postMessage = post;
        post.call(this, fails ? ["no such task", ...message.slice(1)] : message);
      };
    }, failing);
    await press(page, "Train");
    await studio.idle();
    await expect(studio.problem).toContainText("A worker stopped");
  }
  await press(page, "Train");
  await expect(page).toHaveURL(/evaluate$/);
});

test("models and settings survive a reload and can be deleted, and no row is stored or sent", async ({ studio, page, context, site }) => {
  const csv = table(`name,${HEADER}`, (cells, index) => [`Marker${index}`, index === 7 ? "61.98765" : cells[0], ...cells.slice(1)]);
  await studio.give({ "cohort.csv": csv });
  await studio.choose("Column to predict", "died");
  await studio.train({ Members: "3", "What is predicted": "Ward deaths" });
  await goTo(page, "Model");
  await page.reload();
  await expect(heading(page)).toHaveText("Ward deaths");

  const stored = await page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("riskglass"));
    const all = [...database.objectStoreNames].map((name) => result(database.transaction(name).objectStore(name).getAll()));
    return (await Promise.all(all)).flat().map((saved) => ({ ...saved, file: new TextDecoder().decode(saved.file) }));
  });
  expect(stored.map(({ name }) => name)).toEqual(["Ward deaths", "cohort.csv"]);
  expect(JSON.stringify([stored, await context.storageState()])).not.toMatch(/Marker|98765|surgical/);
  expect(site.requests.filter(({ method, url, body }) => method !== "GET" || url.includes("?") || body)).toEqual([]);

  await goTo(page, "Studio");
  await studio.give({ "later.csv": csv });
  await expect(studio.confirmButton).toBeEnabled();
  await studio.step("Open");
  page.on("dialog", (dialog) => dialog.accept());
  for (const name of ["Ward deaths", "Settings for cohort.csv"]) {
    await press(studio.item(name), "Delete");
    await expect(studio.item(name)).toHaveCount(0);
  }
  await page.reload();
  await studio.idle();
  await expect(page.getByRole("button", { name: "Delete" })).toHaveCount(0);
  await goTo(page, "Calculator");
  await expect(heading(page)).toHaveText("Death in hospital");
});

const blockStorage = (page) =>
  page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("blocked", "SecurityError");
    };
  });

async function fillStorage(page, site) {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize: 1 });
}

for (const [state, cause] of Object.entries({ blocked: blockStorage, full: fillStorage })) {
  test(`with storage ${state}, Studio says so and still works`, async ({ page, site }) => {
    await cause(page, site);
    const studio = await Studio.open(page, site);
    await trained(studio);
    await expect(page.getByText("storage is full or blocked")).toBeVisible();
    expect((await studio.publish("Recipe")).toString()).toContain("Ward deaths");
  });
}

test("another cohort is mapped, scored, validated and recalibrated as on the command line", async ({ studio, page, cli }) => {
  await trained(studio);
  const rows = ([age, lactate, , ward, died], index) => [age && 12 * age, lactate, ward.replace("medical", "MED"), index % 4 && died === "0" ? "no" : "yes"];
  const theirs = table("months,lactate,ward,dead", rows);
  const files = { "m.rgm": await studio.publish("Model file"), "t.csv": theirs };
  const flags = "--column age=months --convert age=0.083333 --level ward=MED=medical --absent smoker".split(" ");
  await studio.step("Use");
  await studio.give({ "theirs.csv": theirs });
  const score = page.getByRole("button", { name: "Score to CSV" });
  await expect(studio.item("age")).toContainText("Choose its column");
  await studio.choose("Column", "months", studio.item("age"));
  await studio.choose("Column", "Leave it blank", studio.item("smoker"));
  await expect(studio.item("age")).toContainText("may be in another unit");
  await expect(score).toBeDisabled();
  await studio.choose("Its unit", "Another…", studio.item("age"));
  await studio.fill({ "Multiply it by": "0,083333" });
  await studio.choose("“MED” means", "medical");
  const scores = (await studio.download(score)).toString();
  cli(["predict", "m.rgm", "t.csv", "--explain", "-o", "out.csv", ...flags], files);
  expect(scores).toBe(cli.read("out.csv").toString());
  const workbook = await studio.download(page.getByRole("button", { name: "Score to XLSX" }));
  const { columns } = JSON.parse(cli(["describe", "out.xlsx", "--json"], { "out.xlsx": workbook }));
  expect(columns.map(({ name }) => name).slice(1)).toEqual(Object.keys(firstRecord(scores)).slice(1));

  await studio.choose("Outcome column", "dead");
  const measures = JSON.parse(cli(["validate", "m.rgm", "t.csv", "--outcome", "dead", "--json", ...flags]));
  const auc = page.getByRole("table", { name: "Measures" }).getByRole("cell").first();
  expect(numbersIn(await auc.textContent())[0]).toBeCloseTo(measures.auc.estimate, 3);
  await studio.fill({ "This cohort’s short name": "Elsewhere" });
  await press(page, "Recalibrate on this cohort");
  await expect(page.getByText(/of its recalibration on/)).toBeVisible();
  cli(["recalibrate", "m.rgm", "t.csv", "--outcome", "dead", "--source", "Elsewhere", "-o", "new.rgm", ...flags]);
  expect((await studio.publish("Model file")).equals(cli.read("new.rgm"))).toBe(true);
  await goTo(page, "Calculator");
  await expect(page.getByText(`recalibrated on Elsewhere, ${ROWS.length} patients`)).toBeVisible();
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 320]]) {
  test.describe(`${colorScheme}, ${width} px wide`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("no step has an axe violation or scrolls sideways", async ({ studio, page }) => {
      await audit(page, page.getByText("This site’s model"));
      await studio.give({ "cohort.csv": table(`${HEADER},stay`, (cells, index) => [...cells, 10 * cells.at(-1) + (index % 7) / 10]) });
      await studio.choose("Column to predict", "died");
      for (const name of ["age", "ward"]) await studio.edit(name);
      await audit(page, page.getByText("These nearly give"));
      await press(page, "Exclude");
      await studio.train();
      await audit(page, page.getByRole("img", { name: "Calibration" }));
      await studio.step("Train");
      await audit(page, page.getByText("Wording"));
      await studio.step("Publish");
      await audit(page, page.getByText("One HTML file"));
      await studio.step("Use");
      await studio.give({ "cohort.csv": TRAIN });
      await studio.choose("Outcome column", "died");
      await audit(page, page.getByRole("img", { name: "Calibration" }));
    });
  });
}

test("what version 1 of the store holds still opens", async ({ studio, page }) => {
  const saved = { key: "old", name: "Earlier model", detail: "", time: 0, file: [...fixture("format1.rgm")] };
  await page.evaluate(async (saved) => {
    const opening = indexedDB.open("riskglass", 1);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction("models", "readwrite");
    transaction.objectStore("models").put({ ...saved, file: new Uint8Array(saved.file) });
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  }, saved);
  await page.reload();
  await press(studio.item("Earlier model"), "Open");
  await expect(page.getByRole("img", { name: "ROC curve" })).toBeVisible();
});
