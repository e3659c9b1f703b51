//! The native half of the benchmark. `run.py` calls it on a folder that it has prepared, and
//! reads one JSON object from it.

mod cohort;
mod hazards;
mod learners;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use riskglass_core::input::filled;
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::{Calculator, Input, Model, Scale};
use riskglass_learn::Sample;
use riskglass_learn::learners::ebm::{self, Binned, Settings};
use riskglass_study::{Cohort, Recipe};
use riskglass_table::{RowReader, Table};
use serde_json::{Value, json};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let result = match &args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["explain", folder] => explain(Path::new(folder))?,
        ["imported", folder, name, scale, budget @ ..] => {
            let scale = if *scale == "log-odds" { Scale::LogOdds } else { Scale::Probability };
            let budget: Vec<usize> =
                budget.iter().map(|it| it.parse()).collect::<Result<_, _>>()?;
            imported(&Path::new(folder).join(name), scale, &budget)?
        }
        ["cohort", folder, job, settings] => {
            cohort::time(Path::new(folder), job, &serde_json::from_str(settings)?)?
        }
        ["learner", folder, learner] => {
            learners::time(Path::new(folder), &serde_json::from_str(learner)?)?
        }
        ["cox", folder] => hazards::time(&table(Path::new(folder), "followed.csv")?)?,
        ["train", folder, settings, seed] => {
            train(Path::new(folder), &serde_json::from_str(settings)?, seed.parse()?)?
        }
        _ => bail!("run the benchmark with `cargo xtask bench`"),
    };
    println!("{result}");
    Ok(())
}

fn table(folder: &Path, name: &str) -> Result<Table> {
    Ok(Table::read(&std::fs::read(folder.join(name)).context(name.to_owned())?)?)
}

fn rows(folder: &Path, name: &str, inputs: &[Input]) -> Result<Vec<Vec<f64>>> {
    Ok(RowReader::new(&table(folder, name)?, inputs, &[])?.read_all()?)
}

/// Also writes `browser.rgm`: the model with the peer's background rows, for the page to load.
fn explain(folder: &Path) -> Result<Value> {
    let mut model = Model::from_bytes(&std::fs::read(folder.join("reference.rgm"))?)?;
    let [patients, background] =
        ["patients.csv", "background.csv"].map(|name| rows(folder, name, &model.inputs));
    let (patients, background) = (patients?, background?);
    model.background = background;
    std::fs::write(folder.join("browser.rgm"), model.to_bytes()?)?;

    let calculator = Calculator::new(model)?;
    let explainer = calculator.explainer(Scale::Probability);
    let time = |row: &Vec<f64>| {
        let start = Instant::now();
        let values = explainer.explain(row, None).values;
        (start.elapsed().as_secs_f64(), values)
    };
    let (seconds, values): (Vec<_>, Vec<_>) = patients.iter().map(time).unzip();
    let names: Vec<&String> = calculator.model().inputs.iter().map(|input| &input.name).collect();
    Ok(json!({ "seconds": seconds, "values": values, "rows": patients, "inputs": names }))
}

/// Explains a folder's patients. `budget` is empty, or the samples and the round to draw them in.
fn imported(folder: &Path, scale: Scale, budget: &[usize]) -> Result<Value> {
    let calculator = Calculator::from_bytes(&std::fs::read(folder.join("model.rgm"))?)?;
    let inputs = &calculator.model().inputs;
    let explainer = calculator.explainer_against(&rows(folder, "background.csv", inputs)?, scale);
    let time = |row: &Vec<f64>| {
        let start = Instant::now();
        let explanation = explainer.explain_round(
            row,
            budget.first().copied(),
            budget.get(1).copied().unwrap_or(0),
        );
        (start.elapsed().as_secs_f64(), explanation)
    };
    let (seconds, explanations): (Vec<_>, Vec<_>) =
        rows(folder, "patients.csv", inputs)?.iter().map(time).unzip();
    let names: Vec<&String> = inputs.iter().map(|input| &input.name).collect();
    Ok(json!({ "seconds": seconds, "explanations": explanations, "inputs": names }))
}

/// Times binning and fitting, as interpret's `fit` includes both.
fn train(folder: &Path, settings: &Settings, seed: u64) -> Result<Value> {
    let recipe = Recipe::from_toml("outcome.column = 'outcome'")?;
    let cohort = Cohort::new(&table(folder, "train.csv")?, &recipe)?;
    let rows: Vec<usize> = (0..cohort.events.len()).collect();

    let start = Instant::now();
    let binned = Binned::new(&cohort.inputs, cohort.rows.view(), settings);
    let fitted = ebm::fit(
        &binned,
        Sample { rows: &rows, events: &cohort.events, weights: None },
        settings,
        seed,
    );
    let seconds = start.elapsed().as_secs_f64();

    let test = table(folder, "test.csv")?;
    let loss = |(row, event): (Vec<f64>, Option<bool>)| {
        let risk = sigmoid(fitted.ebm.log_odds(&filled(&cohort.inputs, &row)));
        -libm::log(if event == Some(true) { risk } else { 1.0 - risk })
    };
    let held_out = RowReader::new(&test, &cohort.inputs, &[])?.read_all()?.into_iter();
    Ok(
        json!({ "seconds": seconds, "log_loss": mean(held_out.zip(test.events("outcome", &Default::default())?.by_row).map(loss)) }),
    )
}
