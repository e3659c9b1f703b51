//! What clinical knowledge says of how the risk may move with one input.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constraint {
    Increasing,
    Decreasing,
    /// The risk falls to a point within this range of a number, and rises from there.
    UShape([f64; 2]),
    /// Some of a category's levels, from the lowest risk to the highest.
    Order(Vec<usize>),
}

impl Constraint {
    /// The neighbours among ascending `values` of the input, each as the index of the one with the
    /// lower risk and then the other. They are listed outwards from the lowest risk.
    /// A U turns in the middle of its range.
    pub(crate) fn rises(&self, values: &[f64]) -> Vec<[usize; 2]> {
        let lowest = match self {
            Self::Order(levels) => return levels.array_windows().copied().collect(),
            Self::Increasing => 0,
            Self::Decreasing => values.len() - 1,
            Self::UShape([low, high]) => {
                let passed = values.partition_point(|&value| value <= low.midpoint(*high));
                passed.saturating_sub(1)
            }
        };
        let leftwards = (0..lowest).rev().map(|at| [at + 1, at]);
        leftwards.chain((lowest + 1..values.len()).map(|at| [at - 1, at])).collect()
    }
}
