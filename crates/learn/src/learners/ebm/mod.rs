//! Trains an Explainable Boosting Machine (Nori, Jenkins, Koch and Caruana, arXiv:1909.09223).
//!
//! In each outer bag, main effects are boosted until held-out loss stops falling. FAST then ranks
//! the pairs, and the best are boosted on top. The bags are averaged and each term is centred.
//!
//! A constrained input takes only the steps that its constraint allows and joins no pair, so the
//! constraint holds for the whole prediction. The `member` module boosts from a smooth start.
//!
//! Departures from interpret: blanks are filled beforehand and have no bin; a bin holds at least
//! five patients; held-out loss is checked once a round, not once a step; and the gain of a
//! category is not rescaled.

mod bag;
mod bins;
mod boost;
mod member;
mod pair_split;
mod settings;
mod split;

use riskglass_core::Predictor;
use riskglass_core::math::random::seeded;
use riskglass_core::math::{ascending, descending};
use riskglass_core::predictor::ebm::{Ebm, Term};
use riskglass_stats::regression::{Point, logistic_line};

use super::interface::{Learn, Learnt};
use crate::data::{Data, Sample};
use crate::error::{Failure, OutOfRange};
use bag::Bag;
use bins::Feature;
pub use bins::{Binned, MAX_LEVELS};
use boost::Schedule;
pub use member::member;
pub use settings::Settings;

pub struct Fitted {
    /// A term for each input in order, then the pairs.
    pub ebm: Ebm,
    /// Each term's mean absolute score over the sample.
    pub importances: Vec<f64>,
}

impl Fitted {
    /// Each input's importance, with a pair's shared equally between its inputs.
    pub fn input_importances(&self) -> Vec<f64> {
        let mut totals =
            vec![0.0; self.ebm.terms.iter().filter(|term| term.axes.len() == 1).count()];
        for (term, importance) in self.ebm.terms.iter().zip(&self.importances) {
            for axis in &term.axes {
                totals[axis.input] += importance / term.axes.len() as f64;
            }
        }
        totals
    }
}

impl Learn for Settings {
    fn check(&self) -> Result<(), OutOfRange> {
        Settings::check(self)
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let binned =
            Binned::new(&data.inputs, data.rows.view(), self).constrained(&data.constraints);
        Ok(Predictor::Ebm(fit(&binned, data.sample(), self, seed).ebm).into())
    }
}

/// `settings` must pass [`Settings::check`]. Its bin counts are those that `data` was made with.
pub fn fit(data: &Binned, sample: Sample, settings: &Settings, seed: u64) -> Fitted {
    let mut bags = bags(sample, settings, seed);
    let afresh = |smoothing_rounds| Schedule { smoothing_rounds, refines: false };

    let mut terms: Vec<Vec<&Feature>> = data.mains.iter().map(|feature| vec![feature]).collect();
    let mut scores = boost_bags(&mut bags, &terms, settings, afresh(settings.smoothing_rounds));
    let pairs = best_pairs(data, &mut bags, settings);
    scores.extend(boost_bags(&mut bags, &pairs, settings, afresh(settings.pair_smoothing_rounds)));
    terms.extend(pairs);
    finish(&terms, scores, sample, |_| 0.0)
}

fn bags(sample: Sample, settings: &Settings, seed: u64) -> Vec<Bag> {
    let new_bag = |index| Bag::new(sample, settings.validation_share, seeded(seed, index));
    (0..settings.outer_bags).map(new_bag).collect()
}

/// Each term's scores, averaged over the bags.
fn boost_bags(
    bags: &mut [Bag],
    terms: &[Vec<&Feature>],
    settings: &Settings,
    schedule: Schedule,
) -> Vec<Vec<f64>> {
    let mut means: Vec<Vec<f64>> =
        terms.iter().map(|term| vec![0.0; bins::cell_count(term)]).collect();
    for bag in bags.iter_mut().filter(|_| !terms.is_empty()) {
        for (mean, scores) in means.iter_mut().zip(boost::run(bag, terms, settings, schedule)) {
            for (mean, score) in mean.iter_mut().zip(scores) {
                *mean += f64::from(score) / settings.outer_bags as f64;
            }
        }
    }
    means
}

/// The pairs with the best mean FAST rank over the bags.
fn best_pairs<'a>(
    data: &'a Binned,
    bags: &mut [Bag],
    settings: &Settings,
) -> Vec<Vec<&'a Feature>> {
    if settings.pairs == 0 {
        return Vec::new();
    }
    let features = &data.for_pairs;
    let candidates: Vec<[usize; 2]> = (0..features.len())
        .flat_map(|first| (first + 1..features.len()).map(move |second| [first, second]))
        .filter(|pair| pair.iter().all(|&input| data.mains[input].constraint.is_none()))
        .collect();
    let mut rank_sums = vec![0.0; candidates.len()];
    for bag in bags {
        let strengths = boost::pair_strengths(bag, features, &candidates, settings);
        descending(&strengths)
            .into_iter()
            .enumerate()
            .for_each(|(rank, pair)| rank_sums[pair] += rank as f64);
    }
    let pair = |index: usize| candidates[index].iter().map(|&input| &features[input]).collect();
    ascending(&rank_sums).into_iter().take(settings.pairs).map(pair).collect()
}

/// Centres each term on the sample, and fits the intercept that matches its event rate.
/// `start` gives the log-odds of a row that the terms are added to.
fn finish(
    terms: &[Vec<&Feature>],
    scores: Vec<Vec<f64>>,
    sample: Sample,
    start: impl Fn(usize) -> f64,
) -> Fitted {
    let point = |&row: &usize| Point {
        x: start(row),
        target: f64::from(sample.events[row]),
        weight: sample.weight(row),
    };
    let mut points: Vec<Point> = sample.rows.iter().map(point).collect();
    let total_weight: f64 = points.iter().map(|point| point.weight).sum();
    points.iter_mut().for_each(|point| point.weight /= total_weight);

    let finish_term = |(features, mut scores): (&Vec<&Feature>, Vec<f64>)| {
        let cells = bins::cells(features, sample.rows);
        let mean_of = |points: &[Point], value: &dyn Fn(usize) -> f64| -> f64 {
            cells.iter().zip(points).map(|(&cell, point)| point.weight * value(cell.into())).sum()
        };
        let centre = mean_of(&points, &|cell| scores[cell]);
        scores.iter_mut().for_each(|score| *score -= centre);
        cells
            .iter()
            .zip(&mut points)
            .for_each(|(&cell, point)| point.x += scores[usize::from(cell)]);
        let importance = mean_of(&points, &|cell| scores[cell].abs());
        (
            Term {
                axes: features.iter().map(|feature| feature.axis.clone()).collect(),
                scores: scores.into(),
            },
            importance,
        )
    };
    let (terms, importances) = terms.iter().zip(scores).map(finish_term).unzip();
    // There is no best intercept only if the terms already separate the classes.
    let intercept = logistic_line(&points, Some(1.0)).map_or(0.0, |line| line.intercept);
    Fitted { ebm: Ebm { intercept, terms }, importances }
}
