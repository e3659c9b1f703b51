//! Our side of cohort.py. Times include binning, and not reading the table.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use ndarray::{Array2, Axis};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::{Combine, Ensemble, Input};
use riskglass_learn::data::bins::{self, Column, MAX_BINS};
use riskglass_learn::learners::tree::RandomForest;
use riskglass_learn::learners::tree::forest::Settings;
use riskglass_learn::missing::mice::{self, Chain, Method};
use riskglass_learn::select::{self, Verdict, Vote};
use riskglass_learn::{Data, Learn, Sample};
use serde_json::{Value, json};

pub fn time(folder: &Path, job: &str, settings: &Settings) -> Result<Value> {
    let table = crate::table(folder, if job == "MICE" { "masked.csv" } else { "filled.csv" })?;
    let events: Vec<bool> =
        table.events("outcome", &Default::default())?.by_row.into_iter().flatten().collect();
    let columns: Vec<Vec<f64>> = (0..table.names().len() - 1)
        .map(|column| table.numbers(column))
        .collect::<Result<_, _>>()?;
    let rows =
        Array2::from_shape_fn((events.len(), columns.len()), |(row, column)| columns[column][row]);
    let input = |(name, values): (&String, &Vec<f64>)| Input {
        fill: Some(mean(values.iter().copied().filter(|value| !value.is_nan()))),
        ..Input::number(name)
    };
    let inputs: Vec<Input> = table.names().iter().zip(&columns).map(input).collect();
    let everyone: Vec<usize> = (0..events.len()).collect();
    let sample = Sample { rows: &everyone, events: &events, weights: None };
    let chosen = |vote: &dyn Fn(&[&Column]) -> Vec<Vote>| {
        let votes = vote(&bins::columns(&inputs, rows.view(), MAX_BINS).iter().collect::<Vec<_>>());
        votes.iter().map(|vote| vote.verdict == Verdict::Chosen).collect::<Value>()
    };

    let start = Instant::now();
    let result: Value = match job {
        "Forest" => held_out_risks(&inputs, &rows, sample, *settings)?.into(),
        "Boruta" => chosen(&|columns| select::boruta(columns, sample, *settings, 50, 0)),
        "Elimination" => chosen(&|columns| select::eliminate(columns, sample, *settings, 15, 0)),
        "MICE" => {
            let settings =
                mice::Settings { method: Method::Predicting, iterations: 10, predictors: 25 };
            Chain::run(&inputs, rows.view(), settings, 0)
                .completed
                .rows()
                .into_iter()
                .map(|row| row.to_vec())
                .collect()
        }
        other => bail!("there is no job “{other}”"),
    };
    Ok(json!({ "seconds": start.elapsed().as_secs_f64(), "result": result }))
}

/// A row's fold is its index modulo 5.
fn held_out_risks(
    inputs: &[Input],
    rows: &Array2<f64>,
    everyone: Sample,
    Settings { trees, max_depth }: Settings,
) -> Result<Vec<f64>> {
    let forest = RandomForest { trees, max_depth, ..RandomForest::default() };
    let mut risks = vec![0.0; rows.nrows()];
    for fold in 0..5 {
        let (held, kept): (Vec<usize>, Vec<usize>) =
            everyone.rows.iter().partition(|&&row| row % 5 == fold);
        let data = Data::new(inputs, rows.view(), Sample { rows: &kept, ..everyone })?;
        let ensemble = Ensemble::new(&[forest.fit(&data, 0)?.predictor], Combine::Mean);
        let scores = ensemble.scores(rows.select(Axis(0), &held).view());
        for (row, score) in held.into_iter().zip(scores) {
            risks[row] = sigmoid(score);
        }
    }
    Ok(risks)
}
