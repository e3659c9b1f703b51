//! Members of any families, each scored in its own way.

use super::grove::Grove;
use super::pieces::{self, Path, Pieces, Rows, ones};
use super::{BATCH, Background, Combine, Games, Layout, dense, to_probabilities};
use crate::explain::Coalitions;
use crate::math::distinct;
use crate::network::Network;
use crate::predictor::MAX_LOG_ODDS;
use crate::trees::to_log_odds;
use crate::{Predictor, Scale};

pub(super) struct Mixed {
    combine: Combine,
    members: Vec<Member>,
}

enum Member {
    Grove(Grove),
    /// Its definition is fast enough.
    Plain(Predictor),
}

impl Mixed {
    pub fn new(predictors: &[Predictor], combine: Combine) -> Self {
        let member = |predictor: &Predictor| match predictor {
            Predictor::Trees(trees) => Member::Grove(Grove::new(trees)),
            _ => Member::Plain(predictor.clone()),
        };
        Self { combine, members: predictors.iter().map(member).collect() }
    }
}

impl Member {
    fn scores(&self, rows: &[&[f64]]) -> Vec<f64> {
        match self {
            Self::Grove(grove) => {
                grove.sums(rows).into_iter().map(|sum| to_log_odds(sum, grove.scale)).collect()
            }
            Self::Plain(predictor) => rows.iter().map(|row| predictor.log_odds(row)).collect(),
        }
    }
}

impl Layout for Mixed {
    fn member_scores(&self, row: &[f64]) -> Vec<f64> {
        self.members.iter().map(|member| member.scores(&[row])[0]).collect()
    }

    fn score_variations(&self, row: &[f64], inputs: &[usize], variations: &[&[f64]]) -> Vec<f64> {
        let mut cells = row.repeat(variations.len());
        for (row, values) in cells.chunks_exact_mut(row.len()).zip(variations) {
            inputs.iter().zip(*values).for_each(|(&input, &value)| row[input] = value);
        }
        let rows: Vec<&[f64]> = cells.chunks_exact(row.len()).collect();
        let by_member: Vec<_> = self.members.iter().map(|member| member.scores(&rows)).collect();
        let score = |row: usize| {
            self.combine.apply(&by_member.iter().map(|scores| scores[row]).collect::<Vec<_>>())
        };
        (0..rows.len()).map(score).collect()
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        let turns = |member: &Member| match member {
            Member::Grove(grove) => grove.turns(rows),
            Member::Plain(_) => Vec::new(),
        };
        let turns = self.members.iter().map(turns).collect();
        Box::new(MixedBackground { mixed: self, rows: rows.to_vec(), turns })
    }
}

struct MixedBackground<'a> {
    mixed: &'a Mixed,
    rows: Vec<Vec<f64>>,
    /// By member.
    turns: Vec<Vec<Rows>>,
}

impl MixedBackground<'_> {
    /// Visits a member's pieces. A network has none.
    fn pieces(&self, member: usize, patient: &[f64], mut visit: impl FnMut(Rows, &Path, f64)) {
        match &self.mixed.members[member] {
            Member::Grove(grove) => {
                let all = Rows::MAX >> (BATCH - self.rows.len());
                grove.pieces(patient, &self.turns[member], all, visit);
            }
            Member::Plain(predictor) => {
                for (index, row) in self.rows.iter().enumerate() {
                    term_pieces(predictor, patient, row, &mut |path, value| {
                        visit(1 << index, path, value);
                    });
                }
            }
        }
    }
}

fn term_pieces(
    predictor: &Predictor,
    patient: &[f64],
    row: &[f64],
    visit: &mut dyn FnMut(&Path, f64),
) {
    let (mut mixed, mut path) = (row.to_vec(), Path::default());
    let mut term = |score: &dyn Fn(&[f64]) -> f64, differing: Vec<usize>| {
        pieces::of_term(score, &differing, (patient, &mut mixed), &mut path, visit);
    };
    match predictor {
        Predictor::Ebm(ebm) => {
            term(&|_| ebm.intercept, Vec::new());
            for table in &ebm.terms {
                let differing = (table.axes.iter())
                    .filter(|axis| axis.bin(patient[axis.input]) != axis.bin(row[axis.input]));
                term(&|row| table.score(row), differing.map(|axis| axis.input).collect());
            }
        }
        Predictor::Linear(linear) => {
            term(&|_| linear.intercept, Vec::new());
            for product in &linear.terms {
                let differing = (product.factors.iter())
                    .filter(|factor| factor.value(patient) != factor.value(row));
                term(&|row| product.score(row), distinct(differing.map(|factor| factor.input)));
            }
        }
        Predictor::Trees(_) | Predictor::Network(_) => {}
    }
}

impl Background for MixedBackground<'_> {
    fn add_closed_form(&self, patient: &[f64], weights: &[f64], totals: &mut [f64]) {
        let is_even = weights.iter().all(|&weight| weight == weights[0]);
        let weight = |rows: Rows| match is_even {
            true => weights[0] * f64::from(rows.count_ones()),
            false => ones(rows).map(|row| weights[row]).sum(),
        };
        let mut share = pieces::sharing(totals);
        self.pieces(0, patient, |rows, path, value| share(path, weight(rows) * value));
    }

    fn games<'a>(&'a self, patient: &'a [f64]) -> Box<dyn Games + 'a> {
        let form = |(index, member): (usize, &'a Member)| {
            let scale = match member {
                Member::Plain(Predictor::Network(network)) => return Form::Network(network),
                Member::Plain(_) => Scale::LogOdds,
                Member::Grove(grove) => grove.scale,
            };
            let mut pieces = Pieces::new(patient.len());
            self.pieces(index, patient, |rows, path, value| pieces.push(rows, path, value));
            Form::Sum(pieces, scale)
        };
        let members = self.mixed.members.iter().enumerate().map(form).collect();
        Box::new(MixedGames { combine: self.mixed.combine, patient, rows: &self.rows, members })
    }
}

struct MixedGames<'a> {
    combine: Combine,
    patient: &'a [f64],
    rows: &'a [Vec<f64>],
    members: Vec<Form<'a>>,
}

/// A member as a function of the coalition.
enum Form<'a> {
    Sum(Pieces, Scale),
    Network(&'a Network),
}

impl MixedGames<'_> {
    /// The combined log-odds of `coalitions`, for which `sums` adds up pieces.
    fn scores(
        &self,
        row: usize,
        coalitions: &Coalitions,
        sums: &dyn Fn(&Pieces) -> Vec<f64>,
    ) -> Vec<f32> {
        let member_scores = |member: &Form| {
            let mut scores: Vec<f32> = match member {
                Form::Sum(pieces, scale) => {
                    sums(pieces).into_iter().map(|sum| to_log_odds(sum, *scale) as f32).collect()
                }
                Form::Network(network) => {
                    dense::scores(network, self.patient, &self.rows[row], coalitions)
                }
            };
            // An absurd value can overflow an `f32`.
            let limit = MAX_LOG_ODDS as f32;
            scores
                .iter_mut()
                .for_each(|x| *x = if x.abs() < limit { *x } else { limit.copysign(*x) });
            scores
        };
        let mut members = self.members.iter().map(member_scores);
        if self.combine == Combine::Max || self.members.len() == 1 {
            let mut best = members.next().unwrap_or_default();
            members.for_each(|own| best.iter_mut().zip(own).for_each(|(a, b)| *a = a.max(b)));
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
        distinct(self.members.iter().flat_map(|member| match member {
            Form::Sum(pieces, _) => {
                (0..self.patient.len()).filter(|&i| pieces.matters[i] >> row & 1 == 1).collect()
            }
            Form::Network(network) => {
                dense::differing_inputs(network, self.patient, &self.rows[row])
            }
        }))
    }

    fn score_all(&self, row: usize, players: &mut Vec<usize>, scores: &mut Vec<f32>) {
        let all = Coalitions::all(self.patient.len(), players);
        *scores = self.scores(row, &all, &|pieces| pieces.sum_all(row, players));
    }

    fn score_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64> {
        let scores = self.scores(row, coalitions, &|pieces| pieces.sum_some(row, coalitions));
        scores.into_iter().map(f64::from).collect()
    }
}
