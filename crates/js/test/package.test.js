// The packed package, installed in an empty folder. The references are the source libraries' risks
// and shap's values, in tests/fixtures/imports.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../../tests/browser/browsers.js";
import { ROOT, serve } from "../../../tests/browser/server.js";
import { install } from "./install.js";

const FIXTURES = join(ROOT, "tests/fixtures/imports");
const INPUTS = ["age", "lactate", "base.excess", "stage", "ward"];
const expected = JSON.parse(readFileSync(join(FIXTURES, "expected.json")));
const folder = install();
const { Model, explainFunction } = await import(pathToFileURL(join(folder, "entry.js")));
after(() => rmSync(folder, { recursive: true }));

const cli = (...args) =>
  execFileSync(join(ROOT, "target/debug/riskglass"), args, { cwd: FIXTURES, stdio: "pipe" });

function imported(file) {
  cli("import", file, "--data", "train.csv", "-o", join(folder, "m.rgm"));
  return readFileSync(join(folder, "m.rgm"));
}

// Only the last column is ever quoted.
function table(name) {
  const [, ...lines] = readFileSync(join(FIXTURES, name), "utf8").trim().split("\n");
  return lines.map((line) => {
    const cells = line.split(",");
    const numbers = cells.slice(0, 4).map((cell) => (cell === "" ? null : Number(cell)));
    const values = [...numbers, cells.slice(4).join(",").replaceAll('"', "")];
    return Object.fromEntries(INPUTS.map((input, index) => [input, values[index]]));
  });
}
const [patients, background] = [table("patients.csv"), table("background.csv")];

const near = (got, want, tolerance = 1e-5) =>
  assert.ok(Math.abs(got - want) <= tolerance, `${got} against ${want}`);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function assertMatches(explanation, reference, patient) {
  assert.equal(explanation.exact, true);
  near(explanation.base, reference.base);
  const values = reference.values[patient];
  INPUTS.forEach((input, index) => near(explanation.values[input] ?? 0, values[index]));
}
const riskOf = (file, patient) =>
  expected[file].probability.base + sum(expected[file].probability.values[patient]);

for (const file of ["xgb_categories.json", "forest.onnx", "logistic.onnx", "mlp.onnx"]) {
  test(`in Node, ${file} has its library's risks and shap's values`, () => {
    const model = new Model(imported(file));
    assert.equal(model.about.description, `one ${expected[file].family}`);
    patients.forEach((patient, index) => near(model.predict(patient).risk, riskOf(file, index)));
    for (const scale of ["probability", "log-odds"]) {
      const explanations = model.explainAll(patients, { background, scale });
      assert.equal(explanations.length, patients.length);
      explanations.forEach((it, index) => assertMatches(it, expected[file][scale], index));
    }
  });
}

test("the ranges and the verdict are the command line's", () => {
  const fixture = (name) => join(ROOT, "tests/fixtures/format4", name);
  const [names, ...lines] = readFileSync(fixture("trained.csv"), "utf8").trim().split("\n").map((line) => line.split(","));
  const model = new Model(readFileSync(fixture("trained.rgm")));
  const verdicts = lines.map((cells) => {
    const row = Object.fromEntries(names.map((name, index) => [name, cells[index]]));
    const result = model.predict(row);
    for (const key of ["estimate_low", "estimate_high"]) near(result[key], Number(row[key]), 1e-9);
    return [result.verdict, result.undecided_because];
  });
  assert.deepEqual(verdicts, [["below", null], ["above", null], ["undecided", "too few inputs"]]);
  assert.match(new Model(imported("logistic.onnx")).about.cautions.join(), /allows for missing values only/);
});

test("in Chromium, it predicts and explains a model and a function, in a module worker too", async () => {
  const file = "xgb_categories.json";
  const site = await serve();
  const browser = await chromium.launch(launchOptions);
  try {
    for (const part of ["dist", "wasm"]) {
      const path = join(folder, "node_modules/riskglass", part);
      for (const name of readdirSync(path)) {
        site.files.set(`${part}/${name}`, readFileSync(join(path, name)));
      }
    }
    site.files.set("index.html", "<!doctype html>").set("m.rgm", imported(file));
    const page = await browser.newPage();
    await page.goto(site.url);
    const [risk, ...explanations] = await page.evaluate(
      async ([patient, rows]) => {
        const riskglass = await import("./dist/browser.js");
        const model = new riskglass.Model(await (await fetch("m.rgm")).arrayBuffer());
        return [
          model.predict(patient).risk,
          model.explain(patient, { background: rows }),
          await riskglass.explainFunction((all) => all.map((it) => model.risk(it)), patient, rows),
        ];
      },
      [patients[1], background],
    );
    near(risk, riskOf(file, 1));
    site.files.set("worker.js", `import { Model } from "./dist/browser.js";
      onmessage = ({ data: [file, patient] }) => postMessage(new Model(file).risk(patient));`);
    const askAtOnce = async (patient) => {
      const model = await (await fetch("m.rgm")).arrayBuffer();
      const worker = new Worker("worker.js", { type: "module" });
      worker.postMessage([model, patient], []);
      return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
    };
    near(await page.evaluate(askAtOnce, patients[1]), risk, 1e-12);
    assert.equal(explanations.length, 2);
    explanations.forEach((it) => assertMatches(it, expected[file].probability, 1));
  } finally {
    await browser.close();
    site.close();
  }
});

test("blanks leave a range, and what cannot be scored is refused by name", () => {
  const model = new Model(readFileSync(join(ROOT, "assets/models/support2.rgm")));
  const { low, high, verdict, filled } = model.predict({ age: "74", crea: 1.253 });
  assert.ok(low < model.about.threshold && model.about.threshold < high);
  assert.deepEqual([verdict, filled.length], ["undecided", model.about.inputs.length - 2]);
  for (const [patient, message] of [
    [{ age: -3 }, /age: -3 is not possible/],
    [{ age: Infinity }, /age: .* is not a number/],
    [{ age: [74] }, /age: expected a number/],
    [{ dzgroup: "Asthma" }, /dzgroup: “Asthma” is not a known level/],
    [{ aeg: 74 }, /no input “aeg”/],
    [[74], /a patient is an object/],
  ]) {
    assert.throws(() => model.predict(patient), message);
  }
  class Chart {
    get age() {
      return 74;
    }
  }
  for (const patient of [new Map([["age", 74]]), Promise.resolve({ age: 74 }), new URLSearchParams("age=74"), new Chart()]) {
    assert.throws(() => model.predict(patient), TypeError);
  }
  assert.throws(() => model.explain({}, { samples: -1 }), /samples must be/);
  assert.throws(() => model.explain({}, { background: [] }), /background must have/);
  assert.throws(() => model.explain({}, { scale: "odds" }), /scale must be/);
  assert.throws(() => new Model(Buffer.from("age,sex")), /not a riskglass model/);
  assert.throws(() => new Model("model.rgm"), /a file's bytes/);
  model.free();
  assert.throws(() => model.risk({}), /freed/);
});

// Against a row of zeros, each factor of a product gets an equal share of it.
const chained = (row) => sum(row.slice(2).map((value, index) => value * row[index] * row[index + 1]));
const sharesOfChained = (row) =>
  row.map((_, input) => (chained(row) - chained(row.with(input, 0))) / 3);

test("a function of few inputs is explained exactly, in batches of the size asked for", async () => {
  const [row, sizes] = [[1, 2, -1, 3, 0.5, 2], []];
  const predict = async (rows) => {
    sizes.push(rows.length);
    return Float64Array.from(rows, chained);
  };
  const zeros = [row.map(() => 0), row.map(() => 0)];
  const { exact, values } = await explainFunction(predict, row, zeros, { batchSize: 7 });
  assert.deepEqual([exact, Math.max(...sizes)], [true, 7]);
  sharesOfChained(row).forEach((share, input) => near(values[input], share, 1e-12));
});

test("a function of many is sampled, within standard errors that shrink with the samples", async () => {
  const row = Array.from({ length: 40 }, (_, input) => 1 + Math.sin(input) / 2);
  const sample = (samples) =>
    explainFunction((rows) => rows.map(chained), row, [row.map(() => 0)], { samples });
  const [rough, fine] = [await sample(), await sample(16 * 4096)];
  for (const { exact, values, standardErrors, output } of [rough, fine]) {
    assert.equal(exact, false);
    near(sum(values), output, 1e-9);
    sharesOfChained(row).forEach((share, i) => near(values[i], share, 4 * standardErrors[i]));
  }
  near(sum(fine.standardErrors) / sum(rough.standardErrors), 1 / 4, 0.03);
});

test("a row that equals its background has nothing to explain", async () => {
  const { values, base, output } = await explainFunction((rows) => rows.map(sum), [1, 2], [[1, 2]]);
  assert.deepEqual([values, base, output], [[0, 0], 3, 3]);
});

test("a function or a background that does not fit is refused", async () => {
  await assert.rejects(explainFunction(() => [NaN], [1], [[0]]), /a finite number for each/);
  await assert.rejects(explainFunction(() => [], [1], [[0]]), /a finite number for each/);
  await assert.rejects(explainFunction(() => [0], [1], [[0, 0]]), /background row 0/);
  await assert.rejects(explainFunction(() => [0], [1], []), /at least one row/);
});

test("its types accept what is right and refuse what is wrong", () => {
  copyFileSync(new URL("usage.ts", import.meta.url), join(folder, "usage.ts"));
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const tsc = join(ROOT, "crates/js/node_modules/.bin/tsc");
  assert.equal(execFileSync(tsc, [...flags, "usage.ts"], { cwd: folder, encoding: "utf8" }), "");
});

test("a model in time gives its risk and explanation at another horizon", () => {
  cli("import", "../hazards/kfre.txt", "-o", join(folder, "kfre.rgm"));
  const model = new Model(readFileSync(join(folder, "kfre.rgm")));
  const line = readFileSync(join(FIXTURES, "../hazards/kfre.csv"), "utf8").split("\n")[1];
  const [age, sex, egfr, acr, region, byTwo, byFive] = line.split(",");
  const patient = { age: Number(age), sex, egfr: Number(egfr), acr: Number(acr), region };
  assert.deepEqual([model.about.horizon, model.about.horizons], [5, [2, 5]]);
  near(model.risk(patient), Number(byFive), 1e-9);
  near(model.predict(patient, { at: 2 }).risk, Number(byTwo), 1e-9);
  near(model.explain(patient, { at: 2 }).output, Number(byTwo), 1e-6);
  assert.throws(() => model.risk(patient, { at: 3 }), /only by 2 or 5/);
});
