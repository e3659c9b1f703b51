//! Members of any families, each scored in its own way. A family's fast path is a file here, and a
//! variant of `Member` and of `CoalitionGame`.

mod coalition_game;
mod composed;
mod flat_trees;
pub(crate) mod instance_scorer;
mod member;
pub(crate) mod network;
mod path_terms;

use super::coalitions::Coalitions;
use super::scorer::{Background, Games, Scorer, Varied};
use crate::math::simd::to_probabilities;
use crate::model::sampler::Draws;
use crate::predictor::{Combine, Predictor};
use coalition_game::{CoalitionGame, PreparedMember, RowPair, Sums};
use member::{Member, by_row};
use path_terms::{RowSet, ones};

pub(super) struct Mixed {
    combine: Combine,
    members: Vec<Member>,
}

impl Mixed {
    pub fn new(predictors: &[Predictor], combine: Combine) -> Self {
        Self { combine, members: predictors.iter().map(Member::new).collect() }
    }
}

impl Scorer for Mixed {
    fn member_scores(&self, rows: &[&[f64]], varied: Varied) -> Vec<Vec<f64>> {
        let by_member: Vec<_> =
            self.members.iter().map(|member| member.scores(rows, varied)).collect();
        by_row(&by_member).chunks_exact(by_member.len()).map(<[f64]>::to_vec).collect()
    }

    fn score_draws(&self, row: &[f64], draws: &Draws) -> Vec<f64> {
        let cells = draws.completed(row, draws.count);
        let rows: Vec<&[f64]> = cells.chunks_exact(row.len()).collect();
        let inputs: Vec<usize> = draws.blanks.iter().map(|blank| blank.input).collect();
        self.member_scores(&rows, Some(&inputs))
            .iter()
            .map(|members| self.combine.apply(members))
            .collect()
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        let members = PreparedMember::all(&self.members, rows);
        Box::new(MixedBackground { combine: self.combine, rows: rows.to_vec(), members })
    }
}

struct MixedBackground<'a> {
    combine: Combine,
    rows: Vec<Vec<f64>>,
    members: Vec<PreparedMember<'a>>,
}

impl Background for MixedBackground<'_> {
    fn add_closed_form(&self, patient: &[f64], weights: &[f64], totals: &mut [f64]) {
        let is_even = weights.iter().all(|&weight| weight == weights[0]);
        let weight = |rows: RowSet| {
            if is_even {
                weights[0] * f64::from(rows.count_ones())
            } else {
                ones(rows).map(|row| weights[row]).sum()
            }
        };
        let mut share = path_terms::sharing(totals);
        self.members[0]
            .path_terms(patient, &self.rows, |rows, path, value| share(path, weight(rows) * value));
    }

    fn games<'a>(&'a self, patient: &'a [f64]) -> Box<dyn Games + 'a> {
        let members = PreparedMember::games(&self.members, patient, &self.rows);
        Box::new(MixedGames { combine: self.combine, patient, rows: &self.rows, members })
    }
}

struct MixedGames<'a> {
    combine: Combine,
    patient: &'a [f64],
    rows: &'a [Vec<f64>],
    members: Vec<CoalitionGame<'a>>,
}

impl MixedGames<'_> {
    fn pair(&self, index: usize) -> RowPair<'_> {
        RowPair { patient: self.patient, row: &self.rows[index], index }
    }

    /// The combined log-odds of `coalitions`.
    fn scores(&self, row: usize, coalitions: &Coalitions, sums: Sums) -> Vec<f32> {
        let member_scores = |member: &CoalitionGame| -> Vec<f32> {
            self.pair(row).scores(member, coalitions, sums).iter().map(|&x| x as f32).collect()
        };
        let mut members = self.members.iter().map(member_scores);
        if self.combine == Combine::Max || self.members.len() == 1 {
            let mut best = members.next().unwrap_or_default();
            for own in members {
                best.iter_mut().zip(own).for_each(|(a, b)| *a = a.max(b));
            }
            return best;
        }
        // Both each risk and its complement, so that the log-odds stays precise near 0 and 1.
        let mut totals = [(); 2].map(|()| vec![0.0; coalitions.count()]);
        for scores in members {
            for (totals, sign) in totals.iter_mut().zip([1.0, -1.0]) {
                let mut risks = scores.clone();
                to_probabilities(&mut risks, sign, 0.0);
                totals.iter_mut().zip(risks).for_each(|(total, risk)| *total += risk);
            }
        }
        totals[0].iter().zip(&totals[1]).map(|(risk, rest)| libm::logf(risk / rest)).collect()
    }
}

impl Games for MixedGames<'_> {
    fn players(&self, row: usize) -> Vec<usize> {
        self.pair(row).players(&self.members)
    }

    fn score_all(&self, row: usize, players: &mut Vec<usize>, scores: &mut Vec<f32>) {
        let all = Coalitions::all(self.patient.len(), players);
        *scores = self.scores(row, &all, &|path_terms| path_terms.sum_all(row, players));
    }

    fn score_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64> {
        let scores =
            self.scores(row, coalitions, &|path_terms| path_terms.sum_some(row, coalitions));
        scores.into_iter().map(f64::from).collect()
    }
}
