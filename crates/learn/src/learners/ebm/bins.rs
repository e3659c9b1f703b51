//! Rows as bin numbers. Every EBM trained on one [`Binned`] shares its cuts.

use ndarray::{ArrayView1, ArrayView2};
use riskglass_core::math::binning::{cuts_between, quantile_groups};
use riskglass_core::math::{quantile, sorted};
use riskglass_core::predictor::ebm::{Axis, Bins};
use riskglass_core::{Input, Kind};

use super::settings::Settings;
use crate::data::constraint::Constraint;

/// Keeps the cells of any pair within a `u16`.
pub const MAX_LEVELS: usize = 256;

#[derive(Clone)]
pub struct Binned {
    pub(super) mains: Vec<Feature>,
    pub(super) for_pairs: Vec<Feature>,
}

#[derive(Clone)]
pub(super) struct Feature {
    pub axis: Axis,
    /// By row.
    pub bins: Vec<u16>,
    /// By bin: the value in the middle of its patients, or its level.
    pub centres: Vec<f64>,
    pub constraint: Option<Constraint>,
}

impl Binned {
    /// `rows` has a column per input, and any blanks are for [`Self::with_values`] to fill.
    /// No input has more than [`MAX_LEVELS`] levels.
    pub fn new(inputs: &[Input], rows: ArrayView2<f64>, settings: &Settings) -> Self {
        let both = |(index, (input, column)): (usize, (&Input, ArrayView1<f64>))| {
            let values = sorted(column.iter().copied());
            let feature = |max_bins| {
                let (bins, centres) = match &input.kind {
                    Kind::Number(_) => {
                        let groups = quantile_groups(&values, max_bins);
                        (
                            Bins::Cuts(cuts_between(&groups)),
                            groups.iter().map(|group| quantile(group, 0.5)).collect(),
                        )
                    }
                    Kind::Category(category) => {
                        (Bins::Levels(category.levels.len()), category.values())
                    }
                };
                let axis = Axis { input: index, bins, blank_bin: false };
                Feature {
                    bins: column.iter().map(|&value| axis.bin(value) as u16).collect(),
                    axis,
                    centres,
                    constraint: None,
                }
            };
            (feature(settings.max_bins), feature(settings.max_pair_bins))
        };
        let (mains, for_pairs) = inputs.iter().zip(rows.columns()).enumerate().map(both).unzip();
        Self { mains, for_pairs }
    }

    /// `constraints` has an entry for each input.
    pub fn constrained(mut self, constraints: &[Option<Constraint>]) -> Self {
        for (feature, constraint) in self.mains.iter_mut().zip(constraints) {
            feature.constraint.clone_from(constraint);
        }
        self
    }

    /// With other values in some cells, each given as its row, input and value.
    pub fn with_values(mut self, cells: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        for (row, input, value) in cells {
            for feature in [&mut self.mains[input], &mut self.for_pairs[input]] {
                feature.bins[row] = feature.axis.bin(value) as u16;
            }
        }
        self
    }
}

impl Feature {
    /// For a constrained number, the bin in which its risk is lowest.
    pub fn lowest_bin(&self) -> Option<usize> {
        match self.constraint.as_ref()? {
            Constraint::Increasing => Some(0),
            Constraint::Decreasing => Some(self.axis.bin_count() - 1),
            Constraint::UShape([low, high]) => Some(self.axis.bin(low.midpoint(*high))),
            Constraint::Order(_) => None,
        }
    }

    /// For a category, any levels whose risks must ascend.
    pub fn ordered_levels(&self) -> &[usize] {
        match &self.constraint {
            Some(Constraint::Order(levels)) => levels,
            _ => &[],
        }
    }
}

pub(super) fn cell_count(term: &[&Feature]) -> usize {
    term.iter().map(|feature| feature.axis.bin_count()).product()
}

/// The cell of `term` in which each of `rows` falls.
pub(super) fn cells(term: &[&Feature], rows: &[usize]) -> Vec<u16> {
    let mut cells = vec![0; rows.len()];
    for feature in term {
        let bin_count = feature.axis.bin_count() as u16;
        for (cell, &row) in cells.iter_mut().zip(rows) {
            *cell = *cell * bin_count + feature.bins[row];
        }
    }
    cells
}
