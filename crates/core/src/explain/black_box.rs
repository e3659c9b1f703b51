//! Kernel SHAP for any function. The caller evaluates the coalitions, however and whenever it likes.

use super::sampled::{self, Sample};
use super::{Explanation, MAX_SAMPLES, exact};
use crate::engine::Coalitions;

pub struct BlackBox {
    inputs: usize,
    players: Vec<usize>,
    plan: Plan,
}

enum Plan {
    All(Coalitions),
    Sampled(Sample),
}

impl BlackBox {
    /// `players` are those of the `inputs` that can matter. Their coalitions are all evaluated
    /// if `samples` is enough for that.
    pub fn new(inputs: usize, players: Vec<usize>, samples: usize) -> Self {
        let samples = samples.min(MAX_SAMPLES);
        let plan = if sampled::covers(samples, players.len()) {
            Plan::All(Coalitions::all(inputs, &players))
        } else {
            Plan::Sampled(Sample::new(inputs, &players, samples, 0))
        };
        Self { inputs, players, plan }
    }

    pub fn coalitions(&self) -> &Coalitions {
        match &self.plan {
            Plan::All(coalitions) | Plan::Sampled(Sample { coalitions, .. }) => coalitions,
        }
    }

    /// `worth` has a value for each coalition. `base` is that of none, and `output` that of all.
    pub fn explain(&self, worth: &[f64], base: f64, output: f64) -> Explanation {
        let Plan::Sampled(sample) = &self.plan else {
            let mut values = vec![0.0; self.inputs];
            let shares = exact::shapley(worth, output - base);
            self.players.iter().zip(shares).for_each(|(&input, share)| values[input] = share);
            return Explanation::exact(base, output, values);
        };
        Explanation::sampled(base, output, sample.shapley(worth, output - base))
    }
}
