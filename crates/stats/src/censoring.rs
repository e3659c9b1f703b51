//! What estimating the weights for censoring does to the variance of a weighted sum.
//!
//! A patient's influence on the sum is their own part of it, plus the parts of everyone who is
//! followed for longer, integrated over their martingale of censoring (Blanche, Dartigues and
//! Jacqmin-Gadda, Stat Med 2013).

use crate::survival::{Ending, FollowUp};

pub(crate) struct Censoring {
    /// Each patient's place and follow-up, by ascending time.
    in_order: Vec<(usize, FollowUp)>,
    horizon: f64,
}

impl Censoring {
    pub fn new(patients: &[FollowUp], horizon: f64) -> Self {
        let mut in_order: Vec<_> = patients.iter().copied().enumerate().collect();
        in_order.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
        Self { in_order, horizon }
    }

    /// From each patient's part of a weighted sum to their influence on it.
    pub fn influences(&self, mut parts: Vec<f64>) -> Vec<f64> {
        let (mut later, mut left, mut expected) = (parts.iter().sum::<f64>(), parts.len(), 0.0);
        for tied in self.in_order.chunk_by(|a, b| a.1.time == b.1.time) {
            let is_lost = |patient: &FollowUp| {
                patient.ending == Ending::Censored && patient.time < self.horizon
            };
            let lost = tied.iter().filter(|(_, patient)| is_lost(patient)).count();
            later -= tied.iter().map(|&(place, _)| parts[place]).sum::<f64>();
            left -= tied.len();
            // Events come first, so those who had one were not at risk of this censoring.
            let at_risk = (left + lost).max(1) as f64;
            let (before, jump) = (expected, later / at_risk);
            expected += jump * lost as f64 / at_risk;
            for (place, patient) in tied {
                parts[*place] += if is_lost(patient) { jump - expected } else { -before };
            }
        }
        parts
    }
}
