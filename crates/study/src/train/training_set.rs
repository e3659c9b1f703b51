//! The patients that one run of the pipeline learns from.

use riskglass_core::math::random::{Rng, RngExt, hold_out};
use riskglass_learn::hazards::History;
use riskglass_learn::{Sample, smooth};
use serde::{Deserialize, Serialize};

use crate::cohort::Cohort;

const TRIAL_SHARE: f64 = 0.25;

/// The rows to learn from, and the random choices made on them. Every job draws them alike.
pub(crate) struct TrainingSet {
    pub rows: Vec<usize>,
    pub events: Vec<bool>,
    pub weights: Option<Vec<f64>>,
    /// Where in `rows` those are whose outcome is known.
    pub positions: Vec<usize>,
    pub selection_seed: u64,
    pub learning_seed: u64,
    /// For each of `positions`, whether the variants are tried on the row.
    pub is_tried: Vec<bool>,
    /// By position: how many times a bootstrap sample drew the patient. Otherwise 1.
    pub draws: Vec<u32>,
}

impl TrainingSet {
    /// `draws` says how many times each patient is there. Repeats become weight, so that no inner
    /// split can have one patient on both sides.
    pub fn new(cohort: &Cohort, draws: &[u32], mut rng: Rng) -> Self {
        let times = |row: usize| draws[row];
        let rows: Vec<usize> = (0..cohort.events.len()).filter(|&row| times(row) > 0).collect();
        let mut weights = cohort.weights_among(&rows);
        if draws.iter().any(|&times| times > 1) {
            let weights = weights.get_or_insert_with(|| vec![1.0; rows.len()]);
            for (weight, &row) in weights.iter_mut().zip(&rows) {
                *weight *= f64::from(times(row));
            }
        }
        let events: Vec<bool> = rows.iter().map(|&row| cohort.events[row]).collect();
        let positions: Vec<usize> =
            (0..rows.len()).filter(|&position| cohort.is_known(rows[position])).collect();
        let (selection_seed, learning_seed) = (rng.random(), rng.random());
        let is_tried = hold_out(
            &positions.iter().map(|&position| events[position]).collect::<Vec<_>>(),
            TRIAL_SHARE,
            &mut rng,
        );
        let draws = rows.iter().map(|&row| draws[row]).collect();
        Self { weights, positions, draws, rows, events, selection_seed, learning_seed, is_tried }
    }

    /// For an outcome in time.
    pub fn history(&self, cohort: &Cohort) -> Option<History> {
        let (all, timing) = cohort.follow_up.as_ref().zip(cohort.outcome.timing.as_ref())?;
        Some(History {
            patients: self.rows.iter().map(|&row| all[row]).collect(),
            weights: self.draws.iter().map(|&times| times.into()).collect(),
            horizon: timing.horizon,
        })
    }

    pub fn everyone(&self) -> Sample<'_> {
        Sample { rows: &self.positions, events: &self.events, weights: self.weights.as_deref() }
    }

    /// The rows on which the variants are tried, or else those that they then learn from.
    pub fn trial_side(&self, is_tried: bool) -> Vec<usize> {
        let sides = self.positions.iter().zip(&self.is_tried);
        sides.filter(|(_, side)| **side == is_tried).map(|(&position, _)| position).collect()
    }

    /// For a smooth fit on the rows at `positions`.
    pub fn outcomes(&self, positions: &[usize]) -> smooth::Outcomes {
        let mut weights = vec![0.0; self.rows.len()];
        for &position in positions {
            weights[position] = self.everyone().weight(position);
        }
        smooth::Outcomes::new(&self.events, weights, self.rows.clone())
    }
}

/// The rows to learn from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Subset {
    Everyone,
    Split(usize),
    /// All but this centre.
    Centre(usize),
    Bootstrap(usize),
}
