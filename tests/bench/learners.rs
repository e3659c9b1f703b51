//! Our side of learners.py. Times include standardising and binning, and not reading the folds.

use std::path::Path;

use anyhow::Result;
use cpu_time::ProcessTime;
use ndarray::{Array2, s};
use riskglass_core::math::sigmoid;
use riskglass_core::{Combine, Ensemble, Input};
use riskglass_learn::{Data, Learn, Learner, Sample};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Folds {
    events: Vec<bool>,
    /// Every row, as prepared for each fold. A row's own fold is its index modulo their number.
    folds: Vec<Array2<f64>>,
}

pub fn time(folder: &Path, learner: &Learner) -> Result<Value> {
    learner.check()?;
    let Folds { events, folds } =
        serde_json::from_slice(&std::fs::read(folder.join("folds.json"))?)?;
    let inputs: Vec<Input> =
        (0..folds[0].ncols()).map(|at| Input::number(&at.to_string())).collect();

    let (start, mut risks) = (ProcessTime::now(), vec![0.0; events.len()]);
    for (fold, rows) in folds.iter().enumerate() {
        let kept: Vec<usize> = (0..events.len()).filter(|row| row % folds.len() != fold).collect();
        let data = Data::new(
            &inputs,
            rows.view(),
            Sample { rows: &kept, events: &events, weights: None },
        )?;
        let ensemble = Ensemble::new(&[learner.fit(&data, 0)?.predictor], Combine::Mean);
        let scores = ensemble.scores(rows.slice(s![fold..;folds.len(), ..]));
        let held = risks[fold..].iter_mut().step_by(folds.len());
        for (risk, score) in held.zip(scores) {
            *risk = sigmoid(score);
        }
    }
    Ok(json!({ "seconds": start.elapsed().as_secs_f64(), "risks": risks }))
}
