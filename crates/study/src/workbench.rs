//! What a thread or a worker holds while it runs jobs: the cohort, its splits, and the training
//! sets that it has lately prepared.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use riskglass_core::random::{Rng, seeded};
use riskglass_learn::ebm;
use serde::{Deserialize, Serialize};

use crate::pipeline::{Stage, Training};
use crate::prepare::Typical;
use crate::{Cohort, Recipe};

/// Stages are kept up to about this many values in all, but never fewer or more than these.
const KEPT_VALUES: usize = 4_000_000;
const KEPT_STAGES: [usize; 2] = [2, 12];
/// Beyond the streams of the splits.
const FIRST_BOOTSTRAP_STREAM: usize = 1000;

pub struct Workbench {
    pub(crate) cohort: Cohort,
    pub(crate) recipe: Recipe,
    /// For each split, whether each patient is held out.
    splits: Vec<Vec<bool>>,
    stages: Mutex<VecDeque<(Fit, Arc<OnceLock<Stage>>)>>,
}

/// The rows to learn from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Everyone,
    Split(usize),
    Bootstrap(usize),
}

/// One run of the pipeline, after its selection.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub part: Part,
    pub columns: Vec<usize>,
    pub typical: Typical,
    /// The base EBM's settings.
    pub ebm: ebm::Settings,
}

impl Workbench {
    /// `cohort` was made with this `recipe`.
    pub fn new(cohort: Cohort, recipe: Recipe) -> Self {
        let splits = cohort.split(recipe.validation, &mut seeded(recipe.seed.into(), 0));
        Self { cohort, recipe, splits, stages: Mutex::default() }
    }

    fn stream(&self, index: usize) -> Rng {
        seeded(self.recipe.seed.into(), index)
    }

    /// For the random choices that are made in testing a split.
    pub(crate) fn test_stream(&self, split: usize) -> Rng {
        self.stream(2 + self.splits.len() + split)
    }

    /// How many times each patient is among the rows to learn from, and the part's own stream.
    fn draws(&self, part: Part) -> (Vec<u32>, Rng) {
        match part {
            Part::Everyone => (vec![1; self.cohort.events.len()], self.stream(1)),
            Part::Split(split) => (
                self.splits[split].iter().map(|&is_held| u32::from(!is_held)).collect(),
                self.stream(2 + split),
            ),
            Part::Bootstrap(sample) => {
                let mut rng = self.stream(FIRST_BOOTSTRAP_STREAM + sample);
                (self.cohort.bootstrap(&mut rng), rng)
            }
        }
    }

    pub(crate) fn training(&self, part: Part) -> Training {
        let (draws, rng) = self.draws(part);
        Training::new(&self.cohort, &draws, rng)
    }

    /// The rows that a part did not learn from, and whose outcome is known.
    pub(crate) fn held_out(&self, part: Part) -> Vec<usize> {
        let (cohort, draws) = (&self.cohort, self.draws(part).0);
        (0..cohort.events.len()).filter(|&row| draws[row] == 0 && cohort.is_known(row)).collect()
    }

    /// For each split.
    pub(crate) fn all_held_out(&self) -> Vec<Vec<usize>> {
        (0..self.splits.len()).map(|split| self.held_out(Part::Split(split))).collect()
    }

    pub(crate) fn with_stage<T>(&self, fit: &Fit, work: impl FnOnce(&Stage) -> T) -> T {
        let room = (KEPT_VALUES / (self.cohort.events.len() * fit.columns.len()).max(1))
            .clamp(KEPT_STAGES[0], KEPT_STAGES[1]);
        let mut stages = self.stages.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = stages.iter().find(|(other, _)| other == fit).map(|(_, stage)| stage.clone());
        let stage = kept.unwrap_or_else(|| {
            stages.truncate(room - 1);
            stages.push_front((fit.clone(), Arc::default()));
            stages[0].1.clone()
        });
        drop(stages);
        work(
            stage.get_or_init(|| {
                Stage::new(&self.cohort, &self.recipe, self.training(fit.part), fit)
            }),
        )
    }
}
