//! Rows as bin numbers. Every EBM trained on one [`Binned`] shares its cuts.

use ndarray::{ArrayView1, ArrayView2};
use riskglass_core::binning::quantile_cuts;
use riskglass_core::ebm::{Axis, Bins};
use riskglass_core::math::sorted;
use riskglass_core::{Input, Kind};

use super::{Monotone, Settings};

/// Keeps the cells of any pair within a `u16`.
pub const MAX_LEVELS: usize = 256;

pub struct Binned {
    pub(super) mains: Vec<Feature>,
    pub(super) for_pairs: Vec<Feature>,
}

pub(super) struct Feature {
    pub axis: Axis,
    /// By row.
    pub bins: Vec<u16>,
    pub monotone: Option<Monotone>,
}

impl Binned {
    /// `rows` has a column per input and no blanks. No input has more than [`MAX_LEVELS`] levels.
    pub fn new(inputs: &[Input], rows: ArrayView2<f64>, settings: &Settings) -> Self {
        let both = |(index, (input, column)): (usize, (&Input, ArrayView1<f64>))| {
            let values = sorted(column.iter().copied());
            let feature = |max_bins| {
                let bins = match &input.kind {
                    Kind::Number(_) => Bins::Cuts(quantile_cuts(&values, max_bins)),
                    Kind::Category(category) => Bins::Levels(category.levels.len()),
                };
                let axis = Axis { input: index, bins, blank_bin: false };
                Feature {
                    bins: column.iter().map(|&value| axis.bin(value) as u16).collect(),
                    axis,
                    monotone: None,
                }
            };
            (feature(settings.max_bins), feature(settings.max_pair_bins))
        };
        let (mains, for_pairs) = inputs.iter().zip(rows.columns()).enumerate().map(both).unzip();
        Self { mains, for_pairs }
    }

    /// `directions` has an entry for each input. Only numbers may have one.
    pub fn constrained(mut self, directions: impl Iterator<Item = Option<Monotone>>) -> Self {
        self.mains
            .iter_mut()
            .zip(directions)
            .for_each(|(feature, direction)| feature.monotone = direction);
        self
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
        cells
            .iter_mut()
            .zip(rows)
            .for_each(|(cell, &row)| *cell = *cell * bin_count + feature.bins[row]);
    }
    cells
}
