//! Finds the pairs for which held-out rows earn a table of their own.
//!
//! Each pair gets a coarse table of steps on top of the smooth fit. It is learnt from all folds but
//! one, and judged by the log-likelihood that it adds in that one. The sum over the folds must be
//! more than the luckiest of so many useless pairs would reach.

use riskglass_core::Kind;
use riskglass_core::math::binning::quantile_cuts;
use riskglass_core::math::{descending, sorted};
use riskglass_core::predictor::ebm::Bins;

use super::{FOLDS, Inputs, Outcomes};

/// For a number.
const BINS: usize = 3;
/// Curvature that is added to every cell, so that a small one takes a small step.
const RIDGE: f64 = 10.0;
/// About the share of cohorts with no interaction in which some pair would be earned.
const FALSE_ALARMS: f64 = 0.05;
/// So many inputs are tried, since the work grows with their square.
const MAX_INPUTS: usize = 150;

/// Pairs of places in `listed`, the best first, each with its gain in log-likelihood. An input with
/// a constraint joins none, since a free table could break it.
pub(super) fn earned(
    inputs: &Inputs,
    listed: &[usize],
    outcomes: &Outcomes,
    scores: &[f32],
) -> Vec<([usize; 2], f64)> {
    let free = (0..listed.len()).filter(|&at| inputs.constraints[listed[at]].is_none());
    let columns: Vec<_> =
        free.take(MAX_INPUTS).map(|at| (at, Column::new(inputs, listed[at]))).collect();
    let slopes: Vec<[f64; 2]> = outcomes.slopes(scores).collect();
    let folds: Vec<usize> = outcomes.patients.iter().map(|patient| patient % FOLDS).collect();

    let (mut pairs, mut gains) = (Vec::new(), Vec::new());
    for (index, (second, b)) in columns.iter().enumerate() {
        for (first, a) in &columns[..index] {
            pairs.push([*first.min(second), *first.max(second)]);
            gains.push(held_out_gain(a, b, &slopes, &folds));
        }
    }
    let needed = libm::log(pairs.len() as f64 / FALSE_ALARMS);
    let best_first = descending(&gains).into_iter().take_while(|&pair| gains[pair] > needed);
    best_first.map(|pair| (pairs[pair], gains[pair])).collect()
}

struct Column {
    /// By row. A blank's bin is `count`.
    bins: Vec<u16>,
    count: usize,
}

impl Column {
    fn new(inputs: &Inputs, input: usize) -> Self {
        let values = inputs.rows.column(input);
        let bins = match &inputs.inputs[input].kind {
            Kind::Number(_) => Bins::Cuts(quantile_cuts(&sorted(values.iter().copied()), BINS)),
            Kind::Category(category) => Bins::Levels(category.levels.len()),
        };
        Self {
            bins: values.iter().map(|&value| bins.bin(value) as u16).collect(),
            count: bins.count(),
        }
    }
}

fn held_out_gain(a: &Column, b: &Column, slopes: &[[f64; 2]], folds: &[usize]) -> f64 {
    let width = b.count + 1;
    let mut cells = vec![[[0.0; 2]; FOLDS]; (a.count + 1) * width];
    for (((&a, &b), [slope, curvature]), &fold) in a.bins.iter().zip(&b.bins).zip(slopes).zip(folds)
    {
        let sums = &mut cells[usize::from(a) * width + usize::from(b)][fold];
        *sums = [sums[0] + slope, sums[1] + curvature];
    }

    // Rows with a blank are left out, and so is what the others share: being measured is no effect.
    let known = || cells.chunks(width).take(a.count).flat_map(|row| &row[..b.count]);
    let total = |sums: &mut dyn Iterator<Item = &[f64; 2]>| {
        sums.fold([0.0; 2], |total, sums| [total[0] + sums[0], total[1] + sums[1]])
    };
    let [all_slope, all_curvature] = total(&mut known().flatten());
    let shift = all_slope / (all_curvature + RIDGE);
    let gain = |by_fold: &[[f64; 2]; FOLDS]| -> f64 {
        let by_fold = by_fold.map(|[slope, curvature]| [slope - shift * curvature, curvature]);
        let whole = total(&mut by_fold.iter());
        let in_fold = |[slope, curvature]: [f64; 2]| {
            let step = (whole[0] - slope) / (whole[1] - curvature + RIDGE);
            step * slope - step * step * curvature / 2.0
        };
        by_fold.into_iter().map(in_fold).sum()
    };
    known().map(gain).sum()
}
