//! The rows of patients who have more than one.

use std::collections::HashSet;

use ndarray::{Array2, Axis};
use riskglass_stats::survival::FollowUp;
use serde::{Deserialize, Serialize};

use super::Patients;
use crate::cohort::outcomes::Outcomes;

/// All but the row that stands for each patient, and any exact repeats.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FurtherRows {
    /// A column per input.
    pub rows: Array2<f64>,
    /// By row: its patient's place in the cohort.
    pub patients: Vec<usize>,
    pub events: Vec<bool>,
    pub follow_up: Option<Vec<FollowUp>>,
}

impl FurtherRows {
    /// `rows` and `outcomes` are those of the whole table.
    pub fn new(patients: &Patients, rows: &Array2<f64>, outcomes: &Outcomes) -> Self {
        let (mut kept, mut owners) = (Vec::new(), Vec::new());
        for (patient, own) in patients.rows.iter().enumerate().filter(|(_, own)| own.len() > 1) {
            let mut seen = HashSet::new();
            let is_new = |&row: &usize| {
                let time = outcomes.follow_up.as_ref().map(|all| all[row].time.to_bits());
                let values: Vec<u64> = rows.row(row).iter().map(|value| value.to_bits()).collect();
                seen.insert((values, outcomes.events[row], time))
            };
            kept.extend(own.iter().copied().filter(is_new).skip(1));
            owners.resize(kept.len(), patient);
        }
        Self {
            rows: rows.select(Axis(0), &kept),
            patients: owners,
            events: kept.iter().map(|&row| outcomes.events[row]).collect(),
            follow_up: outcomes
                .follow_up
                .as_ref()
                .map(|all| kept.iter().map(|&row| all[row]).collect()),
        }
    }
}
