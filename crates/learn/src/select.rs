//! Ways to choose inputs. The screens see no outcome; the others judge each column against it.

use ndarray::{Array2, ArrayView1};
use riskglass_core::math::random::{RngExt, SliceRandom, seeded};
use riskglass_core::math::{ascending, descending, sorted};
use riskglass_stats::tails::chi_square_tail;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::data::Sample;
use crate::data::bins::{Column, MAX_BINS};
use crate::learners::tree::forest::Settings;

/// Of the tests in information gain and Boruta.
const SIGNIFICANCE: f64 = 0.05;
/// With fewer, the best shadow is too easy to beat.
const MIN_SHADOWS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    /// Higher is better.
    pub score: f64,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Chosen,
    /// Boruta ran out of iterations. It is no vote.
    Tentative,
    Rejected,
}

impl Vote {
    pub fn new(score: f64, is_chosen: bool) -> Self {
        Self { score, verdict: if is_chosen { Verdict::Chosen } else { Verdict::Rejected } }
    }

    /// Chooses the `count` highest scores.
    pub fn for_best(scores: &[f64], count: usize) -> Vec<Self> {
        let best = &descending(scores)[..count.min(scores.len())];
        scores
            .iter()
            .enumerate()
            .map(|(index, &score)| Self::new(score, best.contains(&index)))
            .collect()
    }
}

/// caret's rule: the commonest value is over 19 times as frequent as the next, and at most a tenth
/// of the values are different. The score is the share that is not the commonest.
pub fn near_zero_variance(values: ArrayView1<f64>) -> Vote {
    let present = sorted(values.iter().copied());
    let counts = sorted(present.chunk_by(|a, b| a == b).map(|run| run.len() as f64));
    let [.., second, first] = counts[..] else { return Vote::new(0.0, false) };
    Vote::new(
        1.0 - first / present.len() as f64,
        first <= 19.0 * second || 10 * counts.len() > present.len(),
    )
}

/// From the closest pair down to `limit`, drops the one that is closer to all the rest. The score
/// is a column's largest correlation, in size.
pub fn correlation_screen(correlations: &Array2<f64>, limit: f64) -> Vec<Vote> {
    let mut sizes = correlations.mapv(f64::abs);
    sizes.diag_mut().fill(0.0);
    let mut votes: Vec<Vote> = sizes
        .rows()
        .into_iter()
        .map(|row| Vote::new(row.fold(0.0, |a, &b| b.max(a)), true))
        .collect();
    let mut pairs: Vec<_> = sizes
        .indexed_iter()
        .filter(|&((a, b), &size)| a < b && size > limit)
        .map(|(pair, &size)| (pair, size))
        .collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    for ((a, b), _) in pairs {
        if [a, b].iter().all(|&column| votes[column].verdict == Verdict::Chosen) {
            let dropped = if sizes.row(a).sum() > sizes.row(b).sum() + 1e-9 { a } else { b };
            votes[dropped].verdict = Verdict::Rejected;
            sizes.column_mut(dropped).fill(0.0);
        }
    }
    votes
}

/// The bits that a column's bin tells of the outcome. It is chosen if it is among the best `count`,
/// and a G-test finds it significant after Bonferroni's correction.
pub fn information_gain(columns: &[&Column], sample: Sample, count: usize) -> Vec<Vote> {
    let entropy = |[no, yes]: [f64; 2]| {
        [no, yes]
            .iter()
            .filter(|&&part| part > 0.0)
            .map(|part| -part * libm::log(part / (no + yes)))
            .sum::<f64>()
    };
    let measure = |column: &&Column| {
        let mut cells = [[0.0; 2]; MAX_BINS];
        for &row in sample.rows {
            cells[usize::from(column.bins[row])][usize::from(sample.events[row])] +=
                sample.weight(row);
        }
        let all = [0, 1].map(|class| cells.iter().map(|cell| cell[class]).sum::<f64>());
        let gain = (entropy(all) - cells.into_iter().map(entropy).sum::<f64>()).max(0.0);
        let freedom = cells.iter().filter(|cell| **cell != [0.0; 2]).count().saturating_sub(1);
        (gain / (all[0] + all[1]) / std::f64::consts::LN_2, chi_square_tail(2.0 * gain, freedom))
    };
    let (bits, chances): (Vec<f64>, Vec<f64>) = columns.iter().map(measure).unzip();
    let vote = |(best, p): (Vote, f64)| {
        Vote::new(
            best.score,
            best.verdict == Verdict::Chosen && p * (columns.len() as f64) < SIGNIFICANCE,
        )
    };
    Vote::for_best(&bits, count).into_iter().zip(chances).map(vote).collect()
}

/// Boruta (Kursa and Rudnicki, J Stat Softw 2010). In each iteration a column scores a hit if a
/// forest finds it more important than every shuffled copy. Binomial tests, with Bonferroni's
/// correction, confirm or reject it. The score is its share of hits.
///
/// Unlike in the paper, a rejected column keeps its shadow. Otherwise the luckiest of many useless
/// columns ends up facing only a few shadows, and is confirmed.
pub fn boruta(
    columns: &[&Column],
    sample: Sample,
    forest: Settings,
    iterations: usize,
    seed: u64,
) -> Vec<Vote> {
    let mut votes = vec![Vote { score: 0.0, verdict: Verdict::Tentative }; columns.len()];
    let (mut hits, rng) = (vec![0; columns.len()], &mut seeded(seed, 0));
    for iteration in 1..=iterations as u64 {
        let (true, Ok(by_chance)) = (
            votes.iter().any(|vote| vote.verdict == Verdict::Tentative),
            Binomial::new(0.5, iteration),
        ) else {
            break;
        };
        let left: Vec<usize> = (0..columns.len())
            .filter(|&column| votes[column].verdict != Verdict::Rejected)
            .collect();
        let shadow = |&column: &&Column| {
            let mut shadow = column.clone();
            shadow.bins.shuffle(rng);
            shadow
        };
        let shadows: Vec<Column> =
            columns.iter().cycle().take(columns.len().max(MIN_SHADOWS)).map(shadow).collect();
        let all: Vec<&Column> =
            left.iter().map(|&column| columns[column]).chain(&shadows).collect();
        let importances = forest.importances(&all, sample, rng.random());
        let best_shadow = importances[left.len()..].iter().copied().fold(0.0, f64::max);
        for (&column, importance) in left.iter().zip(importances) {
            hits[column] += u64::from(importance > best_shadow);
            let is_rare = |count: u64| by_chance.cdf(count) * (columns.len() as f64) < SIGNIFICANCE;
            let verdict = match votes[column].verdict {
                Verdict::Tentative if is_rare(iteration - hits[column]) => Verdict::Chosen,
                Verdict::Tentative if is_rare(hits[column]) => Verdict::Rejected,
                verdict => verdict,
            };
            votes[column] = Vote { score: hits[column] as f64 / iteration as f64, verdict };
        }
    }
    votes
}

/// Drops the column that a forest finds least important, and fits again, until `count` are left.
/// The score is how many others a column outlasted, or at the end outranked.
pub fn eliminate(
    columns: &[&Column],
    sample: Sample,
    forest: Settings,
    count: usize,
    seed: u64,
) -> Vec<Vote> {
    let (mut left, mut dropped): (Vec<usize>, Vec<usize>) =
        ((0..columns.len()).collect(), Vec::new());
    let rng = &mut seeded(seed, 0);
    loop {
        let kept: Vec<&Column> = left.iter().map(|&column| columns[column]).collect();
        let weakest_first = ascending(&forest.importances(&kept, sample, rng.random()));
        if left.len() <= count {
            dropped.extend(weakest_first.into_iter().map(|place| left[place]));
            break;
        }
        dropped.push(left.remove(weakest_first[0]));
    }
    let mut scores = vec![0.0; columns.len()];
    dropped.into_iter().enumerate().for_each(|(place, column)| scores[column] = place as f64);
    Vote::for_best(&scores, count)
}
