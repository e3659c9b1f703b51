//! The order of boosting steps in one bag, and when to stop.

use riskglass_core::math::random::SliceRandom;
use riskglass_core::predictor::ebm::Bins;

use super::bag::{Bag, Layout};
use super::bins::{self, Feature};
use super::pair_split::PairSearch;
use super::settings::Settings;
use super::split::{self, Sums, Update};

/// The relative fall in held-out loss that counts as progress.
const TOLERANCE: f64 = 1e-5;
/// In refining: the rounds that are always kept, which make the members differ.
const KEPT_ROUNDS: usize = 3;
/// The held-out log-likelihood that later rounds must add, since the best of many is lucky.
const MIN_GAIN: f64 = 4.0;
const RIDGE: f32 = 10.0;

struct Booster<'a> {
    bag: &'a mut Bag,
    terms: &'a [Vec<&'a Feature>],
    layouts: Vec<Layout>,
    scores: Vec<Vec<f32>>,
    /// Each term's gain when it was last looked at.
    gains: Vec<f32>,
    update: Update,
    sums: Vec<Sums>,
    pair_search: PairSearch,
}

/// How a run of boosting opens and ends.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// Opening rounds with random cuts.
    pub smoothing_rounds: usize,
    /// Whether the bag holds a good fit already. Steps are then damped, boosting may stop among
    /// the smoothing rounds, and all but the first few rounds must gain clearly to be kept.
    pub refines: bool,
}

/// Boosts `terms` on top of what the bag has learnt. Returns their scores at the best held-out
/// loss, which may be before the first step, and leaves the bag at that point.
pub(super) fn run(
    bag: &mut Bag,
    terms: &[Vec<&Feature>],
    settings: &Settings,
    Schedule { smoothing_rounds, refines }: Schedule,
) -> Vec<Vec<f32>> {
    let mut booster = Booster::new(bag, terms, settings, if refines { RIDGE } else { 0.0 });
    let greedy_steps = (settings.greedy_ratio * terms.len() as f64).ceil() as usize;
    let mut order: Vec<usize> = (0..terms.len()).collect();
    let mut steps_until_survey = 0;
    let (mut best_loss, mut best_scores, mut best_odds) =
        (booster.bag.held_out_loss(), booster.scores.clone(), booster.bag.odds.clone());
    let mut last_progress = 0;

    for round in 0..settings.max_rounds {
        let smoothing = round < smoothing_rounds;
        if smoothing || greedy_steps == 0 {
            order.shuffle(&mut booster.bag.rng);
            order.iter().for_each(|&term| booster.step(term, smoothing));
        } else {
            for _ in terms {
                if steps_until_survey == 0 {
                    (0..terms.len()).for_each(|term| booster.propose(term, false));
                    steps_until_survey = greedy_steps;
                }
                steps_until_survey -= 1;
                booster.step(booster.most_promising(), false);
            }
        }

        let loss = booster.bag.held_out_loss();
        let is_kept = refines && round < KEPT_ROUNDS;
        if is_kept || (smoothing && !refines) || loss < best_loss * (1.0 - TOLERANCE) {
            last_progress = round;
        }
        if is_kept || loss < best_loss {
            best_loss = if is_kept { loss - MIN_GAIN } else { loss };
            best_scores.clone_from(&booster.scores);
            best_odds.clone_from(&booster.bag.odds);
        }
        if round - last_progress >= settings.patience {
            break;
        }
    }
    bag.odds = best_odds;
    bag.refresh();
    best_scores
}

/// How much of what the bag has not yet learnt each pair of `features` could explain.
pub(super) fn pair_strengths(
    bag: &mut Bag,
    features: &[Feature],
    pairs: &[[usize; 2]],
    settings: &Settings,
) -> Vec<f64> {
    let in_bag_order: Vec<Vec<u16>> =
        features.iter().map(|feature| bins::cells(&[feature], &bag.rows)).collect();
    let (mut search, mut sums) = (PairSearch::default(), Vec::new());
    let strength = |&[first, second]: &[usize; 2]| {
        let [height, width] = [first, second].map(|input| features[input].axis.bin_count());
        let cells = in_bag_order[first]
            .iter()
            .zip(&in_bag_order[second])
            .map(|(row, column)| row * width as u16 + column);
        bag.sum_by_cell(&bag.layout(cells.collect(), height * width), &mut sums);
        f64::from(search.strength(&mut sums, width, settings.min_leaf as f32))
    };
    pairs.iter().map(strength).collect()
}

impl<'a> Booster<'a> {
    fn new(
        bag: &'a mut Bag,
        terms: &'a [Vec<&'a Feature>],
        settings: &Settings,
        ridge: f32,
    ) -> Self {
        Self {
            layouts: terms
                .iter()
                .map(|term| bag.layout(bins::cells(term, &bag.rows), bins::cell_count(term)))
                .collect(),
            scores: terms.iter().map(|term| vec![0.0; bins::cell_count(term)]).collect(),
            gains: vec![0.0; terms.len()],
            update: Update::new(settings.learning_rate, settings.min_leaf, ridge),
            sums: Vec::new(),
            pair_search: PairSearch::default(),
            bag,
            terms,
        }
    }

    fn most_promising(&self) -> usize {
        (0..self.gains.len()).max_by(|&a, &b| self.gains[a].total_cmp(&self.gains[b])).unwrap_or(0)
    }

    fn propose(&mut self, term: usize, at_random: bool) {
        if let [feature @ Feature { axis, .. }] = self.terms[term][..]
            && at_random
            && !matches!(axis.bins, Bins::Levels(_))
        {
            let cut = split::random_cut(axis.bin_count(), &mut self.bag.rng);
            let sides = self.bag.sum_by_side(&self.layouts[term], cut);
            return split::number_at(
                cut,
                axis.bin_count(),
                sides,
                feature.lowest_bin(),
                &mut self.update,
            );
        }
        self.bag.sum_by_cell(&self.layouts[term], &mut self.sums);
        let rng = at_random.then_some(&mut self.bag.rng);
        self.gains[term] = match self.terms[term][..] {
            [_, second] => self.pair_search.propose(
                &mut self.sums,
                second.axis.bin_count(),
                rng,
                &mut self.update,
            ),
            [only] if matches!(only.axis.bins, Bins::Levels(_)) => {
                split::category(&self.sums, only.ordered_levels(), &mut self.update)
            }
            _ => split::number(&mut self.sums, self.terms[term][0].lowest_bin(), &mut self.update),
        };
    }

    fn step(&mut self, term: usize, at_random: bool) {
        self.propose(term, at_random);
        self.update.paint(&mut self.scores[term], |step| step, |score, step| *score += step);
        self.bag.apply(&self.layouts[term], &self.update);
    }
}
