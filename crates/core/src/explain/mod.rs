//! Kernel SHAP (Lundberg and Lee, NeurIPS 2017) against background rows.
//!
//! A coalition's value is the model's mean output over the background rows, with the coalition's
//! inputs taken from the patient. With every coalition, Kernel SHAP is the Shapley value, so the
//! explainer enumerates them all when it can and samples otherwise. There is no lasso step.

mod black_box;
mod exact;
mod sampled;

use serde::{Deserialize, Serialize};

use crate::engine::{BATCH, Background, Ensemble, Games};
use crate::math::simd::to_probabilities;
use crate::math::{distinct, mean, sigmoid};
use crate::model::{Model, Platt};
use crate::predictor::Scale;
pub use black_box::BlackBox;
use sampled::Sample;

pub const DEFAULT_SAMPLES: usize = 4096;
pub const MAX_SAMPLES: usize = 1 << 20;

/// `base` and the `values` add up to `output`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The mean output over the background rows.
    pub base: f64,
    pub output: f64,
    /// One per input.
    pub values: Vec<f64>,
    /// One per input if the values were sampled; `None` if they are exact.
    pub standard_errors: Option<Vec<f64>>,
    /// How many independent samples the values are the mean of. 0 if they are exact.
    pub rounds: usize,
}

impl Explanation {
    fn exact(base: f64, output: f64, values: Vec<f64>) -> Self {
        Self { base, output, values, standard_errors: None, rounds: 0 }
    }

    fn sampled(base: f64, output: f64, [values, errors]: [Vec<f64>; 2]) -> Self {
        Self { base, output, values, standard_errors: Some(errors), rounds: 1 }
    }

    /// Averages in one more sampled `round`, of the same size as those before.
    pub fn refine(&mut self, round: &Self) {
        let (Some(errors), Some(more)) = (&mut self.standard_errors, &round.standard_errors) else {
            return;
        };
        let (old, all) = (self.rounds as f64, self.rounds as f64 + 1.0);
        self.rounds += 1;
        self.values.iter_mut().zip(&round.values).for_each(|(a, b)| *a = (old * *a + b) / all);
        errors.iter_mut().zip(more).for_each(|(a, &b)| *a = libm::hypot(old * *a, b) / all);
    }
}

pub struct Explainer<'a> {
    model: &'a Model,
    ensemble: &'a Ensemble,
    calibration: Platt,
    scale: Scale,
    /// The background rows, in batches.
    batches: Vec<Box<dyn Background + 'a>>,
    /// One per background row.
    outputs: Vec<f64>,
}

impl<'a> Explainer<'a> {
    /// `background` must not be empty. Its blanks are filled as a patient's are.
    pub(crate) fn new(
        model: &'a Model,
        ensemble: &'a Ensemble,
        calibration: Platt,
        background: &[Vec<f64>],
        scale: Scale,
    ) -> Self {
        let rows: Vec<Vec<f64>> = background.iter().map(|row| model.filled(row)).collect();
        let batches = rows.chunks(BATCH).map(|rows| ensemble.against(rows)).collect();
        let mut explainer =
            Self { model, ensemble, calibration, scale, batches, outputs: Vec::new() };
        explainer.outputs = rows.iter().map(|row| explainer.output(ensemble.score(row))).collect();
        explainer
    }

    /// Explains one patient: exactly where that is affordable, or from `samples` coalitions if a
    /// number is given that does not cover them all.
    pub fn explain(&self, row: &[f64], samples: Option<usize>) -> Explanation {
        self.explain_round(row, samples, 0)
    }

    /// The same, but each `round` samples other coalitions. See [`Explanation::refine`].
    pub fn explain_round(&self, row: &[f64], samples: Option<usize>, round: usize) -> Explanation {
        let patient = self.model.filled(row);
        let (base, output) =
            (mean(self.outputs.iter().copied()), self.output(self.ensemble.score(&patient)));
        let exact = |values| Explanation::exact(base, output, values);
        if let (Some(slope), None) = (self.closed_form_slope(), samples) {
            return exact(self.closed_form(&patient, &vec![slope; self.outputs.len()]));
        }

        // Games can be large, so only the first batch's are kept. Most backgrounds have no other.
        let first = self.batches[0].games(&patient);
        let each_row = |visit: &mut dyn FnMut(&dyn Games, usize)| {
            for (index, rows) in self.outputs.chunks(BATCH).enumerate() {
                let later = (index > 0).then(|| self.batches[index].games(&patient));
                for row in 0..rows.len() {
                    visit(later.as_deref().unwrap_or(&*first), row);
                }
            }
        };
        let mut players = Vec::new();
        each_row(&mut |games, row| players.push(games.players(row)));
        let all_players = distinct(players.concat());
        let most = players.iter().map(Vec::len).max().unwrap_or(0);
        let Ensemble { exact_limit, affordable, .. } = *self.ensemble;
        let is_covered = |count| sampled::covers(count, all_players.len());
        if most <= exact_limit && samples.map_or(1 << most <= affordable, is_covered) {
            return exact(self.enumerate(&each_row, players, output));
        }
        let samples = samples.unwrap_or(DEFAULT_SAMPLES.min(affordable)).min(MAX_SAMPLES);
        let sample = Sample::new(patient.len(), &all_players, samples, round);
        Explanation::sampled(
            base,
            output,
            self.estimate(&each_row, &sample, &patient, output - base),
        )
    }

    fn output(&self, score: f64) -> f64 {
        on_scale(self.calibration.log_odds(score), self.scale)
    }

    /// What multiplies the ensemble's own sum to give the output, if the output is linear in it.
    fn closed_form_slope(&self) -> Option<f64> {
        let is_linear = self.scale == Scale::LogOdds || self.calibration == Platt::IDENTITY;
        (is_linear && self.ensemble.additive_scale == Some(self.scale))
            .then_some(self.calibration.slope)
    }

    /// The Shapley values of the ensemble's sum, times a slope for each background row.
    fn closed_form(&self, patient: &[f64], slopes: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; patient.len()];
        for (batch, slopes) in self.batches.iter().zip(slopes.chunks(BATCH)) {
            batch.add_closed_form(patient, slopes, &mut totals);
        }
        totals.iter().map(|total| total / slopes.len() as f64).collect()
    }

    /// Shapley values are linear in the game, so each background row is solved alone.
    fn enumerate(&self, each_row: EachRow, players: Vec<Vec<usize>>, output: f64) -> Vec<f64> {
        let (slope, intercept) = (self.calibration.slope as f32, self.calibration.intercept as f32);
        let (mut totals, mut values) = (vec![0.0; self.model.inputs.len()], Vec::new());
        let mut rows = players.into_iter().zip(&self.outputs);
        each_row(&mut |games, row| {
            let Some((mut players, own_output)) = rows.next() else { return };
            games.score_all(row, &mut players, &mut values);
            match self.scale {
                Scale::Probability => to_probabilities(&mut values, slope, intercept),
                Scale::LogOdds => values.iter_mut().for_each(|score| *score *= slope),
            }
            let shares = exact::shapley(&values, output - own_output);
            for (input, share) in players.into_iter().zip(shares) {
                totals[input] += share / self.outputs.len() as f64;
            }
        });
        totals
    }

    /// Where the ensemble is a sum, most of the output is a multiple of that sum, whose values are
    /// known. That part serves as a control variate, and only the rest is estimated.
    fn estimate(
        &self,
        each_row: EachRow,
        sample: &Sample,
        patient: &[f64],
        gain: f64,
    ) -> [Vec<f64>; 2] {
        let (mut worth, mut slopes) = (vec![0.0; sample.coalitions.count()], Vec::new());
        each_row(&mut |games, row| {
            let scores = games.score_some(row, &sample.coalitions);
            let mut outputs: Vec<f64> = scores.iter().map(|&score| self.output(score)).collect();
            if let Some(scale) = self.ensemble.additive_scale {
                let sums: Vec<f64> = scores.iter().map(|&score| on_scale(score, scale)).collect();
                let slope = paired_slope(&sums, &outputs);
                outputs.iter_mut().zip(sums).for_each(|(output, sum)| *output -= slope * sum);
                slopes.push(slope);
            }
            let rows = self.outputs.len() as f64;
            worth.iter_mut().zip(outputs).for_each(|(worth, output)| *worth += output / rows);
        });
        let known = if slopes.is_empty() { Vec::new() } else { self.closed_form(patient, &slopes) };
        let [mut values, errors] = sample.shapley(&worth, gain - known.iter().sum::<f64>());
        values.iter_mut().zip(known).for_each(|(value, known)| *value += known);
        [values, errors]
    }
}

/// Visits each background row in turn, as its batch's games and its place in the batch.
type EachRow<'a> = &'a dyn Fn(&mut dyn FnMut(&dyn Games, usize));

fn on_scale(log_odds: f64, scale: Scale) -> f64 {
    match scale {
        Scale::Probability => sigmoid(log_odds),
        Scale::LogOdds => log_odds,
    }
}

/// The least-squares slope of y on x, over the differences between coalitions and complements.
fn paired_slope(x: &[f64], y: &[f64]) -> f64 {
    let differences = x.chunks(2).zip(y.chunks(2)).map(|(x, y)| (x[0] - x[1], y[0] - y[1]));
    let (xy, xx) = differences.fold((0.0, 0.0), |(xy, xx), (x, y)| (xy + x * y, xx + x * x));
    if xx > 0.0 { xy / xx } else { 0.0 }
}
