import { readFileSync } from "node:fs";
import { brotliDecompressSync, gzipSync } from "node:zlib";
import { CIRRHOSIS, expect, goTo, importedModel, keptOffline, MODEL, press, ROOT, SHIPPED, test } from "./support.js";

test("the first load is at most 1 MB compressed, and has none of Studio", async ({ calculator, site }) => {
  await calculator.example(1);
  await keptOffline(calculator.page);
  const names = site.requests.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining([MODEL, "riskglass-worker_bg.wasm", "offline.js"]));
  expect(names.filter((name) => /studio|^data/.test(name))).toEqual([]);
  // Nor is its code within the other files: these are messages of the table reader and the trainer.
  const loaded = Buffer.concat(site.requests.map(({ bytes }) => bytes));
  const studio = readFileSync(`${ROOT}/dist/riskglass-studio-worker_bg.wasm`);
  for (const text of ["not a readable workbook", "smoothing_rounds", "TRIPOD"]) {
    expect([loaded.includes(text), studio.includes(text)]).toEqual([false, true]);
  }
  const size = site.requests.reduce((sum, { bytes }) => sum + gzipSync(bytes).length, 0);
  console.log(`first load: ${size} bytes`);
  expect(size).toBeLessThanOrEqual(1_000_000);
});

test("a program's Brotli copy holds the same bytes", () => {
  const path = `${ROOT}/dist/riskglass-worker_bg.wasm`;
  expect(brotliDecompressSync(readFileSync(`${path}.br`)).equals(readFileSync(path))).toBe(true);
});

test("no request leaves the origin or carries an entered value", async ({ open, site, page, context }) => {
  const urls = [];
  context.on("request", (request) => urls.push(request.url()));
  page.on("websocket", (socket) => urls.push(socket.url()));
  const calculator = await open();
  await calculator.enter({ Diagnosis: "Cirrhosis", Age: "73.1957", Creatinine: "2.4681" });
  await expect(calculator.waterfall).toHaveAccessibleName(/Creatinine/);
  const stored = JSON.stringify([page.url(), await context.storageState({ indexedDB: true })]);
  await page.goto("about:blank");

  expect(urls).toContain(`${site.url}riskglass-worker_bg.wasm`);
  expect(urls.filter((url) => new URL(url).origin !== new URL(site.url).origin)).toEqual([]);
  const sent = site.requests.map(({ bytes, ...request }) => request);
  expect(sent.filter(({ method, url, body }) => method !== "GET" || url.includes("?") || body)).toEqual([]);
  expect(JSON.stringify(sent) + stored).not.toMatch(/Cirrhosis|73\.1957|2\.4681/);
});

const shipped = readFileSync(SHIPPED);
for (const [fault, name, bytes, message] of [
  ["a damaged model", MODEL, shipped.subarray(0, 5000), "damaged"],
  ["a newer model", MODEL, Buffer.from(shipped).fill(99, 4, 5), "a newer riskglass"],
  ["a missing model", MODEL, null, "404"],
  ["a missing worker", "riskglass-worker.js", null, "404"],
  ["a damaged engine", "riskglass-worker_bg.wasm", "junk", "engine stopped"],
]) {
  test(`${fault} gets a clear message`, async ({ page, site }) => {
    site.files.set(name, bytes);
    await page.goto(site.url);
    await expect(page.getByRole("alert")).toContainText(message);
  });
}

test("a download that failed can be tried again", async ({ page, site }) => {
  for (const [name, ready] of [[MODEL, page.getByRole("img", { name: /^Gauge/ })], ["studio.css", page.getByLabel("Choose a file")]]) {
    site.files.set(name, null);
    await (name === MODEL ? page.goto(site.url) : goTo(page, "Studio"));
    await expect(page.getByRole("alert")).toContainText("404");
    site.files.delete(name);
    await press(page, "Try again");
    await expect(ready).toBeAttached();
  }
});

test("an engine that stops shows no result, and starts again with what was entered", async ({ calculator, page }) => {
  await calculator.enter({ ...CIRRHOSIS, Age: "30" });
  const before = await calculator.result.textContent();
  await calculator.enter({ Age: "74" });
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function () {
      Worker.prototype.postMessage = post;
      post.call(this, "a message that it cannot read");
    };
  });
  await calculator.field("Age").fill("30");
  await expect(page.getByRole("alert")).toContainText("engine stopped");
  await expect(calculator.result).toHaveCount(0);
  await press(page, "Try again");
  await expect(calculator.field("Creatinine")).toHaveValue("2.4");
  await expect(calculator.result).toHaveText(before);
});

test("a link that is too long is not opened", async ({ calculator, page, site }) => {
  await calculator.enter(CIRRHOSIS);
  await page.goto(`${site.url}#/?in.age=${"7".repeat(200_000)}`);
  await expect(page.getByText("This link is too long")).toBeVisible();
  await expect(calculator.field("Diagnosis")).toHaveValue("");
});

test("a small cohort's model carries its caution, and its words stay text", async ({ open, cli, page }) => {
  const markup = "<img src=x><b>Ward</b>";
  const recipe = `ensemble.members = 1\nabout.title = "${markup}"\ninputs.ward.label = "${markup}"`;
  const rows = readFileSync(`${ROOT}/tests/fixtures/interpret/train.csv`, "utf8").split("\n").slice(0, 120);
  const files = { "r.toml": recipe, "t.csv": rows.join("\n").replaceAll("medical", markup) };
  cli(["train", "t.csv", "--outcome", "died", "--recipe", "r.toml", "-o", "m.rgm"], files);
  const calculator = await open(cli.read("m.rgm"));
  await calculator.enter({ [markup]: markup });
  await expect(page.getByText(/^Small cohort/)).toBeVisible();
  await page.getByRole("link", { name: "Report" }).click();
  await expect(page.getByRole("article", { name: markup })).toContainText("Small cohort");
  await expect(page.getByRole("img", { name: /^Waterfall/ })).toHaveJSProperty("naturalWidth", 680);
  await page.getByRole("link", { name: "Model" }).click();
  await expect(page.getByRole("img", { name: markup, exact: true })).toBeVisible();
  await expect(page.locator("main b, main img")).toHaveCount(0);
});

test("an imported maximum is shown as a score", async ({ open, cli, page }) => {
  const calculator = await open(importedModel(cli));
  await calculator.enter({ age: "80", ward: "ICU, cardiac" });
  await expect(calculator.result).toHaveAccessibleName("Score");
  await expect(page.getByText("not calibrated")).toBeVisible();
  await expect(calculator.waterfall).toHaveAccessibleName(/2 not entered/);
});
