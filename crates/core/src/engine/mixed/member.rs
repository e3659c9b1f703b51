//! A predictor of any family, laid out to score many rows.

use super::composed::Composition;
use super::flat_trees::FlatTrees;
use super::instance_scorer::InstanceScorer;
use crate::engine::scorer::Varied;
use crate::predictor::Predictor;
use crate::predictor::log_odds::to_log_odds;
use crate::predictor::stack::Stack;

/// Rows that go through the trees together, and stay in the cache meanwhile.
const TREE_ROWS: usize = 512;

pub(super) enum Member {
    FlatTrees(FlatTrees),
    InstanceScorer(InstanceScorer),
    /// The bases and the combiner.
    Stack(Vec<Member>, Box<Member>),
    /// The sums, and what is made of them.
    Composed(Vec<Member>, Composition),
    /// Its definition is fast enough.
    Plain(Predictor),
}

impl Member {
    pub fn new(predictor: &Predictor) -> Self {
        match predictor {
            Predictor::Trees(trees) => Self::FlatTrees(FlatTrees::new(trees)),
            Predictor::Instances(instances) => Self::InstanceScorer(InstanceScorer::new(instances)),
            Predictor::Stack(stack) => Self::Stack(
                stack.bases.iter().map(Self::new).collect(),
                Box::new(Self::new(&stack.combiner)),
            ),
            _ => match Composition::of(predictor) {
                Some((composition, sums)) => {
                    Self::Composed(sums.into_iter().map(Self::Plain).collect(), composition)
                }
                None => Self::Plain(predictor.clone()),
            },
        }
    }

    pub fn scores(&self, rows: &[&[f64]], varied: Varied) -> Vec<f64> {
        match self {
            Self::FlatTrees(flat_trees) => {
                (rows.chunks(TREE_ROWS).flat_map(|rows| flat_trees.sums(rows)))
                    .map(|sum| to_log_odds(sum, flat_trees.scale))
                    .collect()
            }
            Self::InstanceScorer(kept) => kept.scores(rows, varied),
            Self::Stack(bases, combiner) => combiner
                .combine(&bases.iter().map(|base| base.scores(rows, varied)).collect::<Vec<_>>()),
            Self::Composed(sums, composition) => composition
                .scores(&sums.iter().map(|sum| sum.scores(rows, varied)).collect::<Vec<_>>()),
            Self::Plain(predictor) => rows.iter().map(|row| predictor.log_odds(row)).collect(),
        }
    }

    /// Its scores as a stack's combiner, given each base's.
    pub fn combine(&self, by_base: &[Vec<f64>]) -> Vec<f64> {
        let mut cells = by_row(by_base);
        cells.iter_mut().for_each(|cell| *cell = Stack::feature(*cell));
        self.scores(&cells.chunks_exact(by_base.len()).collect::<Vec<_>>(), None)
    }
}

/// The cells of some columns, at least one, in row-major order.
pub(super) fn by_row(columns: &[Vec<f64>]) -> Vec<f64> {
    let mut cells = Vec::with_capacity(columns.len() * columns[0].len());
    for row in 0..columns[0].len() {
        cells.extend(columns.iter().map(|column| column[row]));
    }
    cells
}
