//! Kernel SHAP (Lundberg and Lee, NeurIPS 2017) against background rows.
//!
//! A coalition's value is the model's mean output over the background rows, with the coalition's
//! inputs taken from the patient. With every coalition, Kernel SHAP is the Shapley value, so the
//! explainer enumerates them all when it can and samples otherwise. There is no lasso step.

mod exact;
mod sampled;

use serde::{Deserialize, Serialize};

use crate::Calculator;
use crate::ensemble::{Binned, to_probabilities};
use crate::input::filled;
use crate::math::{mean, sigmoid};

/// The most inputs, among those that differ from a background row, that are enumerated.
pub const MAX_EXACT_INPUTS: usize = 20;
/// The same for a model with terms of three or more inputs, which the kernel cannot take.
const MAX_EXACT_INPUTS_WITHOUT_KERNEL: usize = 16;
pub const DEFAULT_SAMPLES: usize = 4096;
pub const MAX_SAMPLES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    #[default]
    Probability,
    LogOdds,
}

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
}

pub struct Explainer<'a> {
    calculator: &'a Calculator,
    scale: Scale,
    /// Each background row, with its output.
    background: Vec<(Binned, f64)>,
}

impl<'a> Explainer<'a> {
    /// `background` must not be empty. Its blanks are filled as a patient's are.
    pub fn new(calculator: &'a Calculator, background: &[Vec<f64>], scale: Scale) -> Self {
        let mut explainer = Self { calculator, scale, background: Vec::new() };
        explainer.background = background.iter().map(|row| explainer.prepare(row)).collect();
        explainer
    }

    /// Explains one patient: exactly where that is affordable, or from `samples` coalitions if a
    /// number is given that does not cover them all.
    pub fn explain(&self, row: &[f64], samples: Option<usize>) -> Explanation {
        let ensemble = self.calculator.ensemble();
        let (patient, output) = self.prepare(row);
        let base = mean(self.background.iter().map(|(_, output)| *output));
        // An input in the same bins as the background row changes nothing, so it is no player.
        let players: Vec<Vec<usize>> = (self.background.iter())
            .map(|(reference, _)| ensemble.differing_inputs(&patient, reference, row.len()))
            .collect();
        let mut all_players = players.concat();
        all_players.sort_unstable();
        all_players.dedup();

        let widest = players.iter().map(Vec::len).max().unwrap_or(0);
        let budget_covers_all =
            samples.is_none_or(|samples| sampled::covers(samples, all_players.len()));
        if widest <= self.exact_limit() && budget_covers_all {
            let values = self.enumerate(&patient, output, players, row.len());
            return Explanation { base, output, values, standard_errors: None };
        }

        let spread = |by_player: &[f64]| {
            let mut by_input = vec![0.0; row.len()];
            all_players.iter().zip(by_player).for_each(|(&input, &value)| by_input[input] = value);
            by_input
        };
        let mut present = vec![false; row.len()];
        let value = |coalition: &[bool]| {
            all_players.iter().zip(coalition).for_each(|(&input, &is_in)| present[input] = is_in);
            let mixed = |(reference, _): &(Binned, f64)| {
                ensemble.score_mixed(&patient, reference, &present)
            };
            mean(self.background.iter().map(mixed).map(|score| self.output(score)))
        };
        let samples = samples.unwrap_or(DEFAULT_SAMPLES).min(MAX_SAMPLES);
        let estimate = sampled::shapley(all_players.len(), value, output - base, samples);
        let standard_errors = Some(spread(&estimate.standard_errors));
        Explanation { base, output, values: spread(&estimate.values), standard_errors }
    }

    fn prepare(&self, row: &[f64]) -> (Binned, f64) {
        let ensemble = self.calculator.ensemble();
        let bins = ensemble.bin(&filled(&self.calculator.model().inputs, row));
        let output = self.output(ensemble.score_binned(&bins));
        (bins, output)
    }

    fn output(&self, score: f64) -> f64 {
        let log_odds = self.calculator.model().calibration().log_odds(score);
        match self.scale {
            Scale::Probability => sigmoid(log_odds),
            Scale::LogOdds => log_odds,
        }
    }

    fn has_closed_form(&self) -> bool {
        self.scale == Scale::LogOdds && self.calculator.ensemble().has_closed_form()
    }

    fn exact_limit(&self) -> usize {
        match (self.has_closed_form(), self.calculator.ensemble().is_quadratic()) {
            (true, _) => usize::MAX,
            (false, true) => MAX_EXACT_INPUTS,
            (false, false) => MAX_EXACT_INPUTS_WITHOUT_KERNEL,
        }
    }

    /// Shapley values are linear in the game, so each background row is solved alone.
    fn enumerate(
        &self,
        patient: &Binned,
        output: f64,
        players: Vec<Vec<usize>>,
        inputs: usize,
    ) -> Vec<f64> {
        let ensemble = self.calculator.ensemble();
        let calibration = self.calculator.model().calibration();
        let (closed_form, quadratic) = (self.has_closed_form(), ensemble.is_quadratic());
        let mut totals = vec![0.0; inputs];
        let mut values = Vec::new();
        for ((reference, reference_output), mut players) in self.background.iter().zip(players) {
            let gain = output - reference_output;
            let shares = if closed_form {
                let shares = ensemble.closed_form(patient, reference, &players);
                shares.iter().map(|share| share * calibration.slope).collect()
            } else {
                if quadratic {
                    ensemble.coalition_scores(patient, reference, &mut players, &mut values);
                } else {
                    let mut present = vec![false; inputs];
                    let score = |mask: usize| {
                        players
                            .iter()
                            .enumerate()
                            .for_each(|(bit, &i)| present[i] = mask >> bit & 1 == 1);
                        ensemble.score_mixed(patient, reference, &present) as f32
                    };
                    values = (0..1 << players.len()).map(score).collect();
                }
                let (slope, intercept) = (calibration.slope as f32, calibration.intercept as f32);
                match self.scale {
                    Scale::Probability => to_probabilities(&mut values, slope, intercept),
                    Scale::LogOdds => values.iter_mut().for_each(|score| *score *= slope),
                }
                exact::shapley(&values, gain)
            };
            for (input, share) in players.into_iter().zip(shares) {
                totals[input] += share / self.background.len() as f64;
            }
        }
        totals
    }
}
