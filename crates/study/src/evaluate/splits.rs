//! Draws of patients that keep the share of each outcome: validation splits, and bootstrap samples.

use riskglass_core::math::random::{Rng, RngExt, hold_out, shuffled_classes};

use crate::cohort::Cohort;
use crate::recipe::Validation;
use crate::recipe::validation::RANDOM_SPLIT_SHARE;

impl Cohort {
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

impl Validation {
    /// For each split, whether each of `events` is held out.
    pub(crate) fn held_out(self, events: &[bool], rng: &mut Rng) -> Vec<Vec<bool>> {
        let Some((folds, _)) = self.folds() else {
            return (0..self.count()).map(|_| hold_out(events, RANDOM_SPLIT_SHARE, rng)).collect();
        };
        let mut held = vec![vec![false; events.len()]; self.count()];
        for one_time in held.chunks_mut(folds) {
            for (turn, row) in shuffled_classes(events, rng).concat().into_iter().enumerate() {
                one_time[turn % folds][row] = true;
            }
        }
        held
    }
}
