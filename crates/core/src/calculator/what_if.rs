//! How one patient's result would change: with another value, or with one more known.

use serde::{Deserialize, Serialize};

use super::Calculator;
use super::assessment::Assessment;
use crate::input::Kind;
use crate::math::binning::quantile_groups;
use crate::math::{ascending, sorted};
use crate::model::sampler::DrawnBlank;

/// Values tried across a number's range.
const POINTS: usize = 60;
/// The draws of a blank input are split into this many groups, each standing for one result.
const RESULTS: usize = 8;

/// What entering a blank input is expected to leave.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub input: usize,
    /// How much narrower the range of risk would be, averaged over what the input may turn out to be.
    pub narrowing: f64,
}

impl Calculator {
    /// The assessment at each level of an input, or at values across its range and the row's own.
    pub fn vary(&self, row: &[f64], input: usize) -> Vec<(f64, Assessment)> {
        let values = match &self.model().inputs[input].kind {
            Kind::Category(category) => category.values(),
            Kind::Number(number) => {
                let span = number.span();
                let (low, high) = (span.low.min(row[input]), span.high.max(row[input]));
                let is_whole = number.whole
                    || self.model().joint.marginals[input]
                        .iter()
                        .all(|step| step.value.fract() == 0.0);
                let spread =
                    (0..=POINTS).map(|point| low + (high - low) * point as f64 / POINTS as f64);
                let mut values = sorted(
                    spread
                        .map(|value| if is_whole { value.round() } else { value })
                        .chain([row[input]]),
                );
                values.dedup();
                values
            }
        };
        let mut row = row.to_vec();
        let assess = |value: f64| {
            row[input] = value;
            (value, self.assess(&row))
        };
        values.into_iter().map(assess).collect()
    }

    /// The blank inputs, the one that would narrow the range most first.
    ///
    /// One set of draws serves them all: the draws that share an input's value are draws of the
    /// other blanks given that value.
    pub fn most_useful_next(&self, row: &[f64]) -> Vec<Suggestion> {
        let draws = self.wide_sampler().draw(row);
        let scores = self.ensemble.score_draws(row, &draws);
        let width = |draws: &[usize]| {
            let range = self.range_of(draws.iter().map(|&draw| scores[draw]));
            (range.high - range.low) * draws.len() as f64 / scores.len() as f64
        };
        let now = width(&(0..scores.len()).collect::<Vec<_>>());
        let suggest = |blank: &DrawnBlank| {
            let (input, values): (_, Vec<f64>) = (blank.input, blank.drawn().collect());
            let order = ascending(&values);
            let in_order: Vec<f64> = order.iter().map(|&draw| values[draw]).collect();
            // A category's levels have no neighbours to be grouped with.
            let groups =
                if self.model().inputs[input].as_number().is_some() { RESULTS } else { usize::MAX };
            let mut rest = &order[..];
            let after: f64 = (quantile_groups(&in_order, groups).iter())
                .filter_map(|group| rest.split_off(..group.len()))
                .map(width)
                .sum();
            Suggestion { input, narrowing: (now - after).max(0.0) }
        };
        let mut suggestions: Vec<Suggestion> = draws.blanks.iter().map(suggest).collect();
        suggestions.sort_by(|a, b| b.narrowing.total_cmp(&a.narrowing));
        suggestions
    }
}
