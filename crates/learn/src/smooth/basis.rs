//! The functions from which one input's shape is built, and their values in the training rows.
//!
//! A number has a straight line, its rank, and cosines that add bends. The finer a bend is, the
//! smaller it is made, so one penalty for all of them keeps the shape smooth.

use std::f64::consts::PI;

use ndarray::ArrayView1;
use riskglass_core::math::binning::{inner_range, roundest};
use riskglass_core::math::{descending, locate, mean, sorted};
use riskglass_core::{Kind, MIN_PATIENTS};

use super::{Curve, Inputs, height_at};
use crate::data::constraint::Constraint;
use crate::linalg::columns::CHUNK;

/// The share of patients below each inner knot.
const KNOT_SHARES: [f64; 15] =
    [0.02, 0.05, 0.1, 0.17, 0.25, 0.33, 0.42, 0.5, 0.58, 0.67, 0.75, 0.83, 0.9, 0.95, 0.98];
/// The share of patients beyond each outer knot, where the shape is level.
const TAIL: f64 = 0.005;
/// A number with no more values than this is a score, whose rare ends matter.
const MAX_SCORE_VALUES: usize = 20;
/// What the line, the rank and the first bend are expected to add to the variance of a shape.
const LINE_VARIANCE: f64 = 0.65;
const RANK_VARIANCE: f64 = 0.35;
const BEND_VARIANCE: f64 = 0.16;
/// Any rarer levels are left to boosting, since the fit takes the cube of its number of functions.
const MAX_LEVELS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flexibility {
    /// A line that goes on beyond the training range, as in a logistic regression.
    Straight,
    /// With one bend.
    Coarse,
    /// With six.
    Fine,
}

impl Flexibility {
    /// The most that is affordable for so many inputs.
    pub fn for_inputs(count: usize) -> Self {
        if count <= 30 { Self::Fine } else { Self::Coarse }
    }

    fn bends(self) -> usize {
        match self {
            Self::Straight => 0,
            Self::Coarse => 1,
            Self::Fine => 6,
        }
    }
}

pub(super) struct Basis {
    pub knots: Vec<f64>,
    /// By function, its height at each knot. Each averages 0 over the patients who have a value.
    pub functions: Vec<Vec<f64>>,
    /// By function, its value in each row, padded with zeros to whole chunks.
    pub columns: Vec<Vec<f32>>,
    /// How many of the functions, at the end, are bends.
    pub bends: usize,
}

impl Inputs<'_> {
    pub(super) fn bases(&self, flexibility: Flexibility) -> Vec<Basis> {
        (0..self.inputs.len()).map(|input| Basis::new(self, input, flexibility)).collect()
    }
}

impl Basis {
    fn new(inputs: &Inputs, input: usize, flexibility: Flexibility) -> Self {
        let values = inputs.rows.column(input);
        let present = sorted(values.iter().copied().take(inputs.patients));
        let (knots, functions) = match &inputs.inputs[input].kind {
            Kind::Category(category) => {
                (category.values(), of_levels(category.levels.len(), &present))
            }
            Kind::Number(_) => {
                let knots = knots(&present, flexibility, inputs.constraints[input].as_ref());
                let functions = of_number(&knots, &present, flexibility);
                (knots, functions)
            }
        };
        let bends =
            inputs.inputs[input].as_number().map_or(0, |_| functions.len().saturating_sub(2));
        let mut basis = Self { knots, functions, columns: Vec::new(), bends };
        basis.evaluate(inputs, input, values, flexibility == Flexibility::Straight);
        basis
    }

    /// Centres the functions and makes their columns. A blank takes the mean over its draws.
    fn evaluate(
        &mut self,
        inputs: &Inputs,
        input: usize,
        values: ArrayView1<f64>,
        extrapolates: bool,
    ) {
        let place = |value: f64| locate(&self.knots, value, extrapolates);
        let known = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let known: Vec<_> = known.map(|(row, &value)| (row, place(value))).collect();
        let blanks = inputs.blanks.map_or_default(|blanks| blanks.of(input));
        let drawn: Vec<_> =
            blanks.iter().map(|blank| (blank.row, blank.draws.map(place))).collect();
        for heights in &mut self.functions {
            let centre = mean(known.iter().map(|&(_, place)| height_at(heights, place)));
            heights.iter_mut().for_each(|height| *height -= centre);
            let mut column = vec![0.0; values.len().next_multiple_of(CHUNK)];
            for &(row, place) in &known {
                column[row] = height_at(heights, place) as f32;
            }
            for (row, places) in &drawn {
                column[*row] = mean(places.map(|place| height_at(heights, place))) as f32;
            }
            self.columns.push(column);
        }
    }

    pub fn curve(&self, coefficients: &[f64]) -> Curve {
        let height = |knot: usize| {
            self.functions.iter().zip(coefficients).map(|(heights, by)| by * heights[knot]).sum()
        };
        Curve { knots: self.knots.clone(), heights: (0..self.knots.len()).map(height).collect() }
    }
}

/// Round numbers, none of which is one patient's own.
fn knots(present: &[f64], flexibility: Flexibility, constraint: Option<&Constraint>) -> Vec<f64> {
    let is_score = present.chunk_by(|a, b| a == b).count() <= MAX_SCORE_VALUES;
    let trimmed = inner_range(present, TAIL);
    let ends =
        if is_score || trimmed.low == trimmed.high { inner_range(present, 0.0) } else { trimmed };
    let mut knots = vec![ends.low, ends.high];
    if flexibility != Flexibility::Straight {
        let (last, reach) = (present.len() - 1, (MIN_PATIENTS / 2).max(present.len() / 200));
        let near = |share: f64| {
            let at = (share * last as f64) as usize;
            roundest(present[at.saturating_sub(reach)], present[(at + reach).min(last)])
        };
        let normal = match constraint {
            Some(Constraint::UShape(normal)) => &normal[..],
            _ => &[],
        };
        let inner = KNOT_SHARES.into_iter().map(near).chain(normal.iter().copied());
        knots.extend(inner.filter(|&knot| ends.contains(knot)));
    }
    knots = sorted(knots);
    knots.dedup();
    knots
}

fn of_number(knots: &[f64], present: &[f64], flexibility: Flexibility) -> Vec<Vec<f64>> {
    let ends = [knots[0], knots[knots.len() - 1]];
    let line: Vec<f64> = knots.iter().map(|&knot| locate(&ends, knot, false).1).collect();
    let places: Vec<_> = present.iter().map(|&value| locate(knots, value, false)).collect();
    let variance_of = |heights: &[f64]| {
        let centre = mean(places.iter().map(|&place| height_at(heights, place)));
        mean(places.iter().map(|&place| height_at(heights, place) - centre).map(|gap| gap * gap))
    };
    let scaled = |heights: Vec<f64>, variance: f64| -> Vec<f64> {
        let factor = (variance / variance_of(&heights).max(1e-12)).sqrt();
        heights.into_iter().map(|height| height * factor).collect()
    };
    match knots.len() {
        1 => return Vec::new(),
        2 if flexibility == Flexibility::Straight => return vec![scaled(line, 1.0)],
        2 => return vec![scaled(line.clone(), of_rare(4.0 * variance_of(&line)))],
        _ => {}
    }

    let rank = |&knot: &f64| {
        (present.partition_point(|&x| x < knot) + present.partition_point(|&x| x <= knot)) as f64
    };
    let ranks: Vec<f64> = knots.iter().map(rank).collect();
    let rank_ends = [ranks[0], ranks[ranks.len() - 1]];
    // Bends are spread half by value and half by rank, so both long tails and crowds get some.
    let along = |(line, &rank): (&f64, &f64)| line.midpoint(locate(&rank_ends, rank, false).1);
    let along: Vec<f64> = line.iter().zip(&ranks).map(along).collect();
    let bend = |order: usize| {
        let half_waves = order as f64;
        let variance = BEND_VARIANCE * libm::pow(2.0 / half_waves, 3.0);
        scaled(along.iter().map(|at| libm::cos(PI * half_waves * at)).collect(), variance)
    };
    let bends = (2..knots.len()).take(flexibility.bends()).map(bend);
    [scaled(line, LINE_VARIANCE), scaled(ranks, RANK_VARIANCE)].into_iter().chain(bends).collect()
}

/// An indicator for each level, or one for two levels.
fn of_levels(count: usize, present: &[f64]) -> Vec<Vec<f64>> {
    let mut shares = vec![0.0; count];
    for &level in present {
        shares[level as usize] += 1.0 / present.len() as f64;
    }
    let mut levels = descending(&shares);
    levels.truncate(if count == 2 { 1 } else { MAX_LEVELS });
    let variance: f64 = levels.iter().map(|&level| shares[level] * (1.0 - shares[level])).sum();
    let height = (of_rare(4.0 * variance) / variance.max(1e-12)).sqrt();
    let indicator = |own: usize| (0..count).map(|level| f64::from(level == own) * height).collect();
    levels.into_iter().map(indicator).collect()
}

/// The variance expected of the effect of something that few patients have. `evenness` is 1 where
/// half of them have it. A rare finding has the larger odds ratio, but explains less in all.
fn of_rare(evenness: f64) -> f64 {
    libm::pow(evenness.min(1.0), 0.3)
}
