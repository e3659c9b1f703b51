//! Fast scoring of a model's members, for rows and for the coalitions of an explanation.
//!
//! An ensemble of EBMs is scored by `ebm`, all members at once. Any other set of members is scored by
//! `mixed`, one member at a time. Every result must agree with the definitions in `predictor`.

mod coalitions;
mod cost;
mod ebm;
mod instance_rule;
mod mixed;
pub mod points;
mod scorer;

use std::any::Any;

use ndarray::ArrayView2;

use crate::model::sampler::Draws;
use crate::predictor::ebm::Ebm;
use crate::predictor::{Combine, Predictor, Scale};
pub use coalitions::Coalitions;
use ebm::{EbmTables, block};
use mixed::Mixed;
pub use mixed::network::activate_all;
use scorer::Scorer;
pub(crate) use scorer::{BATCH, Background, Games};

/// Bounds the memory that the members' scores take.
/// It is no power of two, with which the members would evict each other from the cache.
pub const SCORED_TOGETHER: usize = 2008;
/// The most players whose coalitions are all scored: for EBMs or hazards, and otherwise.
const EXACT_LIMITS: [usize; 2] = [20, 16];

pub struct Ensemble {
    combine: Combine,
    scorer: Box<dyn Scorer>,
    pub(crate) exact_limit: usize,
    /// The most coalitions to score against a background row, unless more are asked for.
    pub(crate) affordable: usize,
    /// The scale on which the ensemble is a sum of terms or leaves, if there is one. There, its
    /// Shapley values have a closed form.
    pub(crate) additive_scale: Option<Scale>,
}

impl Ensemble {
    /// The predictors must be well formed, as those of a checked [`crate::model::Model`] are.
    pub fn new(predictors: &[Predictor], combine: Combine) -> Self {
        let is_quadratic = |ebm: &&Ebm| ebm.terms.iter().all(|term| term.axes.len() <= 2);
        let ebms: Option<Vec<&Ebm>> =
            predictors.iter().map(|member| member.as_ebm().filter(is_quadratic)).collect();
        let (scorer, exact_limit): (Box<dyn Scorer>, _) = match ebms {
            Some(ebms) => (Box::new(EbmTables::new(&ebms, combine)), EXACT_LIMITS[0]),
            None if matches!(predictors, [Predictor::Hazards(_)]) => {
                (Box::new(Mixed::new(predictors, combine)), EXACT_LIMITS[0])
            }
            None => (Box::new(Mixed::new(predictors, combine)), EXACT_LIMITS[1]),
        };
        let additive_scale = match predictors {
            [Predictor::Trees(trees)] => Some(trees.scale),
            [Predictor::Ebm(_) | Predictor::Linear(_)] => Some(Scale::LogOdds),
            _ => None,
        };
        let affordable = cost::affordable_coalitions(predictors);
        Self { combine, scorer, exact_limit, affordable, additive_scale }
    }

    /// The combined log-odds of a row whose blanks have been filled.
    pub fn score(&self, row: &[f64]) -> f64 {
        self.combine.apply(&self.member_scores(row))
    }

    /// The [`Self::score`] of each row, sooner than one at a time.
    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        self.scores_of(rows.rows().into_iter().map(|row| row.to_vec()))
    }

    pub fn scores_of(&self, mut rows: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
        let mut scores = Vec::new();
        loop {
            let block: Vec<Vec<f64>> = rows.by_ref().take(SCORED_TOGETHER).collect();
            if block.is_empty() {
                return scores;
            }
            let block: Vec<&[f64]> = block.iter().map(Vec::as_slice).collect();
            // This is no method of the trait, so that a program that scores no blocks leaves it out.
            let tables = (&*self.scorer as &dyn Any).downcast_ref::<EbmTables>();
            if let Some(tables) = tables.filter(|tables| block::suits(tables, block.len())) {
                scores.extend(block::scores(tables, &block));
            } else {
                let by_row = self.scorer.member_scores(&block, None);
                scores.extend(by_row.iter().map(|members| self.combine.apply(members)));
            }
        }
    }

    /// Each member's log-odds.
    pub fn member_scores(&self, row: &[f64]) -> Vec<f64> {
        self.scorer.member_scores(&[row], None).swap_remove(0)
    }

    /// For each of some values of one input in `row`, each member's log-odds.
    pub(crate) fn sweep(&self, row: &[f64], input: usize, values: &[f64]) -> Vec<Vec<f64>> {
        let mut cells = row.repeat(values.len());
        cells.iter_mut().skip(input).step_by(row.len()).zip(values).for_each(|(x, &to)| *x = to);
        self.scorer
            .member_scores(&cells.chunks_exact(row.len()).collect::<Vec<_>>(), Some(&[input]))
    }

    /// The score of `row` with its blanks as in each of the draws.
    pub fn score_draws(&self, row: &[f64], draws: &Draws) -> Vec<f64> {
        self.scorer.score_draws(row, draws)
    }

    /// Takes up to [`BATCH`] rows, whose blanks have been filled.
    pub(crate) fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        self.scorer.against(rows)
    }
}
