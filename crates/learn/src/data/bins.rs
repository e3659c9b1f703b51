//! Rows as bin numbers, few enough that a set of bins is one machine word.

use ndarray::{ArrayView1, ArrayView2};
use riskglass_core::math::binning::quantile_cuts;
use riskglass_core::math::{descending, sorted};
use riskglass_core::{Input, Kind};

pub const MAX_BINS: usize = 64;

/// How one input's values become bins.
#[derive(Clone, Debug)]
pub enum Binning {
    /// Ascending cuts. A value on one goes up.
    Cuts(Vec<f64>),
    /// Each level's bin. Past [`MAX_BINS`], the rarest share one.
    Levels(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Column {
    /// By row.
    pub bins: Vec<u8>,
    /// Every bin is below this.
    pub bin_count: usize,
    /// Whether a split must keep neighbouring bins together.
    pub is_ordered: bool,
}

/// Every input's binning, and the rows that it was fitted on.
pub struct Binned {
    pub binnings: Vec<Binning>,
    pub columns: Vec<Column>,
}

impl Binned {
    /// `rows` has no blanks.
    pub fn new(inputs: &[Input], rows: ArrayView2<f64>) -> Self {
        Self::coarse(inputs, rows, MAX_BINS)
    }

    fn coarse(inputs: &[Input], rows: ArrayView2<f64>, max_bins: usize) -> Self {
        let both = |(input, values): (&Input, ArrayView1<f64>)| {
            // A column is strided, and is read twice.
            let values = values.to_vec();
            let binning = Binning::fit(input, &values, max_bins.min(MAX_BINS));
            (binning.column(&values), binning)
        };
        let (columns, binnings) = inputs.iter().zip(rows.columns()).map(both).unzip();
        Self { binnings, columns }
    }

    pub fn all_columns(&self) -> Vec<&Column> {
        self.columns.iter().collect()
    }
}

impl Binning {
    fn fit(input: &Input, values: &[f64], max_bins: usize) -> Self {
        let Kind::Category(category) = &input.kind else {
            return Self::Cuts(quantile_cuts(&sorted(values.iter().copied()), max_bins));
        };
        let (mut counts, mut bins) =
            (vec![0.0; category.levels.len()], vec![0; category.levels.len()]);
        values.iter().for_each(|&level| counts[level as usize] += 1.0);
        descending(&counts)
            .into_iter()
            .enumerate()
            .for_each(|(rank, level)| bins[level] = rank.min(MAX_BINS - 1) as u8);
        Self::Levels(bins)
    }

    fn column(&self, values: &[f64]) -> Column {
        match self {
            Self::Cuts(cuts) => {
                // A search of a fixed length is unrolled. No value reaches the padding.
                let mut padded = [f64::NAN; MAX_BINS];
                padded[..cuts.len()].copy_from_slice(cuts);
                let bin = |&value: &f64| {
                    let steps = (0..MAX_BINS.ilog2()).rev().map(|bit| 1 << bit);
                    steps.fold(0, |bin, step| {
                        bin + step * usize::from(padded[bin + step - 1] <= value)
                    }) as u8
                };
                let bins = values.iter().map(bin).collect();
                Column { bins, bin_count: cuts.len() + 1, is_ordered: true }
            }
            Self::Levels(bins) => Column {
                bins: values.iter().map(|&level| bins[level as usize]).collect(),
                bin_count: bins.len().min(MAX_BINS),
                is_ordered: bins.len() <= 2,
            },
        }
    }
}

/// A column for each input, cut on these same rows.
pub fn columns(inputs: &[Input], rows: ArrayView2<f64>, max_bins: usize) -> Vec<Column> {
    Binned::coarse(inputs, rows, max_bins).columns
}
