//! What a thread or a worker holds while it runs jobs: the cohort, its splits, and the training
//! sets that it has lately prepared.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use riskglass_core::math::random::{Rng, seeded};

use super::prepared_set::{FitSpec, PreparedSet};
use super::training_set::{Subset, TrainingSet};
use crate::cohort::Cohort;
use crate::recipe::Recipe;

/// Prepared sets are cached up to about this many values in all, but never fewer or more than these.
const CACHED_VALUES: usize = 4_000_000;
const CACHED_SETS: [usize; 2] = [2, 12];
/// Beyond the streams of the splits.
const FIRST_CENTRE_STREAM: usize = 800;
const FIRST_BOOTSTRAP_STREAM: usize = 1000;

pub struct JobContext {
    pub(crate) cohort: Cohort,
    pub(crate) recipe: Recipe,
    /// For each split, whether each patient is held out.
    splits: Vec<Vec<bool>>,
    sets: Mutex<VecDeque<(FitSpec, Arc<OnceLock<PreparedSet>>)>>,
}

impl JobContext {
    /// `cohort` was made with this `recipe`.
    pub fn new(cohort: Cohort, recipe: Recipe) -> Self {
        let splits = cohort.split(recipe.validation, &mut seeded(recipe.seed.into(), 0));
        Self { cohort, recipe, splits, sets: Mutex::default() }
    }

    fn stream(&self, index: usize) -> Rng {
        seeded(self.recipe.seed.into(), index)
    }

    /// For the random choices that are made in testing a split.
    pub(crate) fn test_stream(&self, split: usize) -> Rng {
        self.stream(2 + self.splits.len() + split)
    }

    /// How many times each patient is among the rows to learn from, and the part's own stream.
    fn draws(&self, part: Subset) -> (Vec<u32>, Rng) {
        match part {
            Subset::Everyone => (vec![1; self.cohort.events.len()], self.stream(1)),
            Subset::Split(split) => (
                self.splits[split].iter().map(|&is_held| u32::from(!is_held)).collect(),
                self.stream(2 + split),
            ),
            Subset::Centre(centre) => {
                let of_row = self.cohort.centres.iter().flat_map(|centres| &centres.of_row);
                (
                    of_row.map(|&own| u32::from(own != Some(centre))).collect(),
                    self.stream(FIRST_CENTRE_STREAM + centre),
                )
            }
            Subset::Bootstrap(sample) => {
                let mut rng = self.stream(FIRST_BOOTSTRAP_STREAM + sample);
                (self.cohort.bootstrap(&mut rng), rng)
            }
        }
    }

    pub(crate) fn training(&self, part: Subset) -> TrainingSet {
        let (draws, rng) = self.draws(part);
        TrainingSet::new(&self.cohort, &draws, rng)
    }

    /// The rows that a part did not learn from, and whose outcome is known.
    pub(crate) fn held_out(&self, part: Subset) -> Vec<usize> {
        let (cohort, draws) = (&self.cohort, self.draws(part).0);
        (0..cohort.events.len()).filter(|&row| draws[row] == 0 && cohort.is_known(row)).collect()
    }

    /// For each split.
    pub(crate) fn all_held_out(&self) -> Vec<Vec<usize>> {
        (0..self.splits.len()).map(|split| self.held_out(Subset::Split(split))).collect()
    }

    pub(crate) fn with_prepared<T>(
        &self,
        fit: &FitSpec,
        work: impl FnOnce(&PreparedSet) -> T,
    ) -> T {
        let room = (CACHED_VALUES / (self.cohort.events.len() * fit.columns.len()).max(1))
            .clamp(CACHED_SETS[0], CACHED_SETS[1]);
        let mut sets = self.sets.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = sets.iter().find(|(other, _)| other == fit).map(|(_, set)| set.clone());
        let set = kept.unwrap_or_else(|| {
            sets.truncate(room - 1);
            sets.push_front((fit.clone(), Arc::default()));
            sets[0].1.clone()
        });
        drop(sets);
        work(set.get_or_init(|| {
            PreparedSet::new(&self.cohort, &self.recipe, self.training(fit.part), fit)
        }))
    }
}
