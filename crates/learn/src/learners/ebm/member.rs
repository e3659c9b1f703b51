//! A member of the calculator's ensemble: an EBM that is boosted from a smooth start.
//!
//! What boosting adds to a shape is smoothed across its bins, and the sum is stored as a table
//! whose steps are small. Only the start's pairs are boosted, and its products are tabulated as they
//! are. Scores are rounded to [`SCORE_STEP`].

use std::sync::Arc;

use riskglass_core::math::{locate, mean};
use riskglass_core::predictor::SCORE_STEP;
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};

use super::bins::{Binned, Feature};
use super::boost::Schedule;
use super::settings::Settings;
use super::{bags, boost_bags, finish};
use crate::data::Sample;
use crate::data::constraint::Constraint;
use crate::smooth::{Curve, Start};

/// The most that the start changes within a cell of a main effect's table, in log-odds.
const MAX_RISE: f64 = 0.04;
/// A table has at least this many cells across its input's range, and a pair's at most so many.
const MAIN_CELLS: f64 = 20.0;
const PAIR_CELLS: usize = 40;
const MAX_CELLS_BETWEEN_KNOTS: f64 = 64.0;
/// Boosted scores are averaged over this share of the bins on each side.
const SMOOTHING_SHARE: f64 = 0.06;

/// `scores` has the start's log-odds for each of `data`'s rows.
pub fn member(
    data: Binned,
    start: &Start,
    scores: &[f64],
    sample: Sample,
    settings: &Settings,
    seed: u64,
) -> Ebm {
    let data = data.constrained(&start.constraints);
    let mut bags = bags(sample, settings, seed);
    bags.iter_mut().for_each(|bag| bag.start_from(scores));
    let refining = |smoothing_rounds| Schedule { smoothing_rounds, refines: true };

    let mut terms: Vec<Vec<&Feature>> = data.mains.iter().map(|feature| vec![feature]).collect();
    let mut boosted = boost_bags(&mut bags, &terms, settings, refining(settings.smoothing_rounds));
    let features = |pair: &[usize; 2]| pair.iter().map(|&input| &data.for_pairs[input]).collect();
    let pairs: Vec<Vec<&Feature>> = start.pairs.iter().map(features).collect();
    let schedule = Schedule { smoothing_rounds: settings.pair_smoothing_rounds, refines: false };
    boosted.extend(boost_bags(&mut bags, &pairs, settings, schedule));
    terms.extend(pairs);
    let added = finish(&terms, boosted, sample, |row| scores[row]).ebm;

    let grids: Vec<Grid> = data
        .mains
        .iter()
        .zip(&start.smooth.shapes)
        .map(|(it, shape)| Grid::new(it, shape))
        .collect();
    let table = |(features, term): (&Vec<&Feature>, &Term)| match features[..] {
        [first, second] => pair_table([first, second], &grids, &term.scores),
        _ => {
            let input = term.axes[0].input;
            let shape = &start.smooth.shapes[input];
            main_table(features[0], &grids[input], shape, &term.scores)
        }
    };
    let mut terms: Vec<Term> = terms.iter().zip(&added.terms).map(table).collect();
    for &(inputs, coefficient) in &start.products.terms {
        terms.push(product_table(inputs, coefficient, &start.products.factors, &grids));
    }
    for score in terms.iter_mut().flat_map(|term| Arc::make_mut(&mut term.scores)) {
        *score = (*score / SCORE_STEP).round() * SCORE_STEP;
    }

    let (mains, pairs) = terms.split_at_mut(grids.len());
    for ((main, grid), constraint) in mains.iter_mut().zip(&grids).zip(&start.constraints) {
        if let Some(constraint) = constraint {
            enforce(constraint, main, &grid.values, pairs);
        }
    }
    Ebm { intercept: start.smooth.intercept + added.intercept, terms }
}

/// Raises a main effect where smoothing or rounding has left the whole prediction short of its
/// constraint, at any values of the other inputs. `values` has one for each of its cells.
fn enforce(constraint: &Constraint, main: &mut Term, values: &[f64], pairs: &[Term]) {
    let input = main.axes[0].input;
    for [lower, higher] in constraint.rises(values) {
        let worst_fall = |pair: &Term| {
            let side = pair.axes.iter().position(|axis| axis.input == input)?;
            let strides = [pair.axes[1].bin_count(), 1];
            let [from, to] =
                [lower, higher].map(|cell| pair.axes[side].bin(values[cell]) * strides[side]);
            let others = (0..pair.axes[1 - side].bin_count()).map(|bin| bin * strides[1 - side]);
            others.map(|other| pair.scores[from + other] - pair.scores[to + other]).reduce(f64::max)
        };
        let least = main.scores[lower] + pairs.iter().filter_map(worst_fall).sum::<f64>();
        Arc::make_mut(&mut main.scores)[higher] = main.scores[higher].max(least);
    }
}

/// Its cuts are among the main effects', so that the two never step at different places.
fn product_table(inputs: [usize; 2], coefficient: f64, factors: &[Curve], grids: &[Grid]) -> Term {
    let [(first, rows), (second, columns)] = inputs.map(|input| {
        let mut axis = grids[input].axis(input);
        let mut heights: Vec<f64> =
            grids[input].values.iter().map(|&value| factors[input].at(value)).collect();
        if let Bins::Cuts(cuts) = &mut axis.bins {
            let mut changes = heights.array_windows().map(|[below, above]| below != above);
            cuts.retain(|_| changes.next() == Some(true));
            heights.dedup();
        }
        (axis, heights)
    });
    let scores =
        rows.iter().flat_map(|row| columns.iter().map(move |column| coefficient * row * column));
    Term { axes: vec![first, second], scores: scores.collect() }
}

/// The ascending values of an input at which a table is worked out, each in the middle of a cell.
/// They come from the start alone, so that all members share them.
struct Grid {
    values: Vec<f64>,
    is_number: bool,
}

impl Grid {
    fn new(feature: &Feature, Curve { knots, heights }: &Curve) -> Self {
        if let Bins::Levels(_) = feature.axis.bins {
            return Self { values: knots.clone(), is_number: false };
        }
        let ends = [knots[0], knots[knots.len() - 1]];
        let mut values = vec![ends[0]];
        for (&[low, high], [from, to]) in knots.array_windows().zip(heights.array_windows()) {
            let width = locate(&ends, high, false).1 - locate(&ends, low, false).1;
            let cells = ((to - from).abs() / MAX_RISE).max(width * MAIN_CELLS);
            let cells = cells.ceil().clamp(1.0, MAX_CELLS_BETWEEN_KNOTS);
            let shares = (1..=cells as usize).map(|cell| cell as f64 / cells);
            values.extend(shares.map(|share| low * (1.0 - share) + high * share));
        }
        values.dedup_by(|next, kept| next <= kept);
        Self { values, is_number: true }
    }

    /// With at most `count` values of a number, evenly spread among these.
    fn thinned(&self, count: usize) -> Self {
        let last = self.values.len() - 1;
        let count = if self.is_number { count.min(last + 1) } else { last + 1 };
        let values = (0..count).map(|at| self.values[at * last / (count - 1).max(1)]).collect();
        Self { values, ..*self }
    }

    fn axis(&self, input: usize) -> Axis {
        let cut = |[below, above]: &[f64; 2]| below.midpoint(*above);
        let bins = if self.is_number {
            Bins::Cuts(self.values.array_windows().map(cut).collect())
        } else {
            Bins::Levels(self.values.len())
        };
        Axis { input, bins, blank_bin: false }
    }
}

fn main_table(feature: &Feature, grid: &Grid, shape: &Curve, boosted: &[f64]) -> Term {
    let added = smoothed(feature, boosted);
    let scores = grid.values.iter().map(|&value| shape.at(value) + added.at(value)).collect();
    Term { axes: vec![grid.axis(feature.axis.input)], scores }
}

fn pair_table([first, second]: [&Feature; 2], grids: &[Grid], boosted: &[f64]) -> Term {
    let [rows, columns] = [first, second].map(|it| grids[it.axis.input].thinned(PAIR_CELLS));
    let across: Vec<Curve> =
        boosted.chunks(second.centres.len()).map(|row| smoothed(second, row)).collect();
    let down =
        |&value: &f64| smoothed(first, &across.iter().map(|row| row.at(value)).collect::<Vec<_>>());
    let down: Vec<Curve> = columns.values.iter().map(down).collect();
    Term {
        axes: vec![rows.axis(first.axis.input), columns.axis(second.axis.input)],
        scores: rows
            .values
            .iter()
            .flat_map(|&value| down.iter().map(move |it| it.at(value)))
            .collect(),
    }
}

/// A curve through the moving average of a number's `scores` by bin. A category's stay as they are.
fn smoothed(feature: &Feature, scores: &[f64]) -> Curve {
    let reach = match feature.axis.bins {
        Bins::Cuts(_) => (SMOOTHING_SHARE * scores.len() as f64) as usize,
        Bins::Levels(_) => 0,
    };
    let around = |bin: usize| {
        let reach = reach.min(bin).min(scores.len() - 1 - bin);
        mean(scores[bin - reach..=bin + reach].iter().copied())
    };
    Curve { knots: feature.centres.clone(), heights: (0..scores.len()).map(around).collect() }
}
