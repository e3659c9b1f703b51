//! Draws of patients that keep the share of each outcome: splits, and bootstrap samples.

use riskglass_core::random::{Rng, RngExt};

use crate::Cohort;
use crate::validation::Validation;

impl Cohort {
    /// The outcomes of the patients who were not censored before the horizon.
    pub(crate) fn known_events(&self) -> Vec<bool> {
        (0..self.events.len())
            .filter(|&row| self.is_known(row))
            .map(|row| self.events[row])
            .collect()
    }

    /// How many times each patient is drawn, within their own outcome.
    pub(crate) fn bootstrap(&self, rng: &mut Rng) -> Vec<u32> {
        let mut draws = vec![0; self.events.len()];
        for stratum in [(true, true), (false, true), (false, false)] {
            let members: Vec<usize> = (0..draws.len())
                .filter(|&row| (self.events[row], self.is_known(row)) == stratum)
                .collect();
            for _ in &members {
                draws[members[rng.random_range(0..members.len() as u32) as usize]] += 1;
            }
        }
        draws
    }

    /// For each split, whether each patient is held out. The censored are a stratum of their own.
    pub(crate) fn split(&self, validation: Validation, rng: &mut Rng) -> Vec<Vec<bool>> {
        let known = self.known_events();
        let strata = [&known, &vec![false; self.events.len() - known.len()]]
            .map(|events| validation.held_out(events, rng));
        let merge = |(known, censored): (&Vec<bool>, &Vec<bool>)| {
            let mut sides = [censored.iter(), known.iter()];
            (0..self.events.len())
                .filter_map(|row| sides[usize::from(self.is_known(row))].next())
                .copied()
                .collect()
        };
        strata[0].iter().zip(&strata[1]).map(merge).collect()
    }
}
