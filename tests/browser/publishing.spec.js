import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { pathToFileURL } from "node:url";
import { inflateRawSync, inflateSync } from "node:zlib";
import { serve } from "./server.js";
import { fixture, heading, Studio } from "./studio.js";
import { audit, Calculator, expect, firstRecord, goTo, importedModel, PROGRAM, SHIPPED, test } from "./support.js";

// Opens a file from disk, with the network off. The page shows rounded figures, so `risks` has
// those that its worker sent.
async function fromDisk(browser, path) {
  const page = await (await browser.newContext({ offline: true })).newPage();
  const [requests, faults] = [[], []];
  page.on("request", (request) => requests.push(request.url().split(":")[0]));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.addInitScript(() => {
    window.risks = [];
    window.Worker = class extends Worker {
      constructor(url) {
        super(url);
        this.addEventListener("message", ({ data }) => data?.Ok?.[0]?.risk && window.risks.push(data.Ok[0].risk));
      }
    };
  });
  await page.goto(pathToFileURL(path).href);
  return { page, requests, faults };
}

// The files in a zip, by the sizes in their own headers.
function unzipped(zip) {
  if (zip.toString("latin1", 0, 4) !== "PK\x03\x04") return [];
  const start = 30 + zip.readUInt16LE(26) + zip.readUInt16LE(28);
  const end = start + zip.readUInt32LE(18);
  return [inflateRawSync(zip.subarray(start, end)), ...unzipped(zip.subarray(end))];
}

test("an XLSX becomes one HTML file that gives the command line's risk with no network", async ({ page, site, browser, cli }, info) => {
  const workbook = fixture("workbooks/cohort.xlsx");
  const studio = await Studio.open(page, site);
  await studio.give({ "cohort.xlsx": workbook });
  await studio.choose("Column to predict", "died");
  await expect(studio.guards).toContainText("Left out “admitted”");
  await studio.train({});
  writeFileSync(info.outputPath("calculator.html"), await studio.publish("One HTML file"));
  site.close();

  const disk = await fromDisk(browser, info.outputPath("calculator.html"));
  const calculator = new Calculator(disk.page);
  await calculator.enter({ age: "71", lactate: "3.4", smoker: "Yes", ward: "surgical" });
  cli(["train", "cohort.xlsx", "--outcome", "died", "-o", "m.rgm"], { "cohort.xlsx": workbook });
  const { risk } = firstRecord(cli(["predict", "m.rgm", "p.csv"], { "p.csv": "age,lactate,smoker,ward\n71,3.4,1,surgical\n" }));
  expect(Math.abs((await disk.page.evaluate(() => window.risks.at(-1))) - risk)).toBeLessThan(1e-6);
  await expect(calculator.gauge).toHaveAccessibleName(new RegExp(`needle at ${Math.round(100 * risk)}%`));
  await expect(disk.page.getByRole("navigation").getByRole("link")).toHaveText(["Calculator", "Model", "Learn"]);
  await goTo(disk.page, "Model");
  await expect(disk.page.getByRole("img", { name: "Importance" })).toBeVisible();
  await goTo(disk.page, "Learn");
  await expect(disk.page.locator(".finding")).toContainText(/\d/);
  expect(disk.requests.filter((scheme) => !["data", "blob"].includes(scheme))).toEqual(["file"]);
  expect(disk.faults).toEqual([]);
});

test("nothing published holds a planted value, and markup in names stays text", async ({ page, site, browser }, info) => {
  const markup = "</script><img src=x>";
  const values = Array.from({ length: 240 }, (_, row) => [900_100_000 + 7 * row, `Marker${row}`, 50 + 40 * Math.sin(row * row) + 0.123456789, row === 9 ? "MarkerWard" : ["east", markup][row % 2], 1.5 + (row % 6) / 2]);
  [values[3][2], values[4][4]] = [98_765.4321, 2.718281828];
  const lines = values.map((cells, row) => [...cells, Number(cells[2] + 40 * Math.sin(row) > 60)]);
  const studio = await Studio.open(page, site);
  await studio.give({ "cohort.csv": [`id,name,${markup},ward,score,died`, ...lines].join("\n") });
  await studio.choose("Column to predict", "died");
  await studio.train({ Members: "5", "What is predicted": markup });
  await expect(heading(page)).toHaveText(markup);
  const names = { "One HTML file": "one.html", "A static site": "site.zip", "Development report": "report.html", "Model file": "m.rgm", Recipe: "r.toml" };
  const published = {};
  for (const [product, name] of Object.entries(names)) writeFileSync(info.outputPath(name), (published[name] = await studio.publish(product)));

  // Everything in them, unpacked: the zip's files, each `data:` address, and each model.
  const zipped = unzipped(published["site.zip"]);
  const inlined = (file) => [...file.toString("latin1").matchAll(/;base64,([\w+/=]+)"/g)].map(([, text]) => Buffer.from(text, "base64"));
  const files = [...Object.values(published), ...zipped].flatMap((file) => [file, ...inlined(file)]);
  const models = files.filter((file) => file.toString("latin1", 1, 4) === "RGM").map((file) => inflateSync(file.subarray(6)));
  expect(models).toHaveLength(3);
  const everything = Buffer.concat([...files, ...models]);
  const double = (value) => Buffer.from(new Float64Array([value]).buffer).reverse();
  const holds = (value) => everything.includes(String(value)) || (typeof value === "number" && everything.includes(double(value)));
  // The search does find what a model may hold: a level, and a value, that many patients share.
  expect([models[0].includes("east"), models[0].includes(double(3.5))]).toEqual([true, true]);
  const planted = [...values.flatMap((cells) => cells.slice(0, 3)), "MarkerWard", values[4][4]];
  expect(planted.filter(holds)).toEqual([]);

  for (const name of ["one.html", "report.html"]) {
    const disk = await fromDisk(browser, info.outputPath(name));
    await expect(heading(disk.page)).toHaveText(markup);
    await expect(disk.page.locator("img[src=x]")).toHaveCount(0);
    await audit(disk.page, heading(disk.page));
  }
});

test("export writes a site for any host, and replaces only an export", async ({ page, cli }, info) => {
  importedModel(cli);
  cli(["export", SHIPPED, "-o", "site"]);
  cli(["export", "m.rgm", "-o", "site"]);
  const host = await serve(info.outputPath("site"));
  await page.goto(`${host.url}#/studio`);
  await expect(heading(page)).toHaveText("Imported model");
  await expect(page.getByRole("link", { name: "Studio" })).toHaveCount(0);
  expect(host.requests.filter(({ bytes }) => !bytes)).toEqual([]);
  expect(readdirSync(info.outputPath("site")).filter((name) => /studio|support2|data/.test(name))).toEqual([]);
  host.close();

  mkdirSync(info.outputPath("mine"));
  for (const folder of ["site", "mine"]) {
    expect(() => cli(["export", "m.rgm", "-o", folder], { [`${folder}/notes.txt`]: "mine" })).toThrow("it holds other files");
    expect(cli.read(`${folder}/notes.txt`).toString()).toBe("mine");
  }
  expect(() => cli(["export", "junk.rgm", "-o", "junk.html"], { "junk.rgm": "junk" })).toThrow("not a riskglass model");
  expect(readdirSync(info.outputDir).sort()).toEqual(["junk.rgm", "m.rgm", "mine", "site"]);
  cli(["export", "m.rgm", "-o", "one.html"]);
  await page.goto(pathToFileURL(info.outputPath("one.html")).href);
  await expect(heading(page)).toHaveText("Imported model");
});

test("serve shows a model, with Studio, to this machine only", async ({ page, cli }, info) => {
  importedModel(cli);
  const server = spawn(PROGRAM, ["serve", info.outputPath("m.rgm"), "--port", "0"]);
  try {
    const url = String(await once(server.stdout, "data")).trim();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    await page.goto(url);
    await expect(heading(page)).toHaveText("Imported model");
    await goTo(page, "Studio");
    await expect(heading(page)).toHaveText("Make a calculator of your own");
    const status = async (options) => (await once(get(url, options), "response"))[0].statusCode;
    expect([await status({ path: "/../Cargo.toml" }), await status({ headers: { host: "other.example" } })]).toEqual([404, 403]);
  } finally {
    server.kill();
  }
});
