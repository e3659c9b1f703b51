//! Every member's log-odds as a function of the coalition, against one background row.
//!
//! Let σᵢ be +1 where input i comes from the patient and -1 where it comes from the background
//! row. With terms of one or two inputs, a member's log-odds is exactly
//!
//! centre + Σ linearᵢ σᵢ + Σ pairᵢⱼ σᵢ σⱼ.

use super::{Binned, Ensemble, TableAxis, kernel};
use crate::math::{ascending, mean};

pub(super) struct Quadratic {
    /// By member.
    pub centre: Vec<f64>,
    /// By player, then member.
    pub linear: Vec<Vec<f64>>,
    pub pairs: Vec<Pair>,
}

pub(super) struct Pair {
    pub players: [usize; 2],
    pub member: usize,
    pub coefficient: f64,
}

impl Ensemble {
    /// Whether no term has more than two inputs, which the fast paths need.
    pub(crate) fn is_quadratic(&self) -> bool {
        self.tables.iter().all(|table| table.axes.len() <= 2)
    }

    /// Whether the ensemble's own log-odds is quadratic, as a lone member's is.
    pub(crate) fn has_closed_form(&self) -> bool {
        self.intercepts.len() == 1 && self.is_quadratic()
    }

    /// The players' Shapley values in log-odds, given [`Self::has_closed_form`]. A product σᵢσⱼ is
    /// the same for the empty and the full coalition and symmetric, so it is worth nothing.
    pub(crate) fn closed_form(
        &self,
        patient: &Binned,
        reference: &Binned,
        players: &[usize],
    ) -> Vec<f64> {
        let quadratic = self.quadratic(patient, reference, players);
        quadratic.linear.iter().map(|members| 2.0 * members[0]).collect()
    }

    /// Writes the score of every coalition, given [`Self::is_quadratic`]. Reorders `players`;
    /// afterwards bit i of an index into `scores` stands for `players[i]`.
    pub(crate) fn coalition_scores(
        &self,
        patient: &Binned,
        reference: &Binned,
        players: &mut Vec<usize>,
        scores: &mut Vec<f32>,
    ) {
        let quadratic = self.quadratic(patient, reference, players);
        // The kernel skips most members when they agree on the players of its lowest bits.
        let order = ascending(&quadratic.disagreement());
        kernel::score_all(&quadratic, &order, self.combine, scores);
        *players = order.iter().map(|&player| players[player]).collect();
    }

    /// `players` holds every input on which the two rows' bins differ.
    fn quadratic(&self, patient: &Binned, reference: &Binned, players: &[usize]) -> Quadratic {
        // Other inputs go to a spare last player, whose coefficients all come out as 0.
        let spare = players.len();
        let mut player_of = vec![spare; players.iter().max().map_or(0, |last| last + 1)];
        players.iter().enumerate().for_each(|(player, &input)| player_of[input] = player);
        // An axis's player, and its offsets for σ = -1 and +1.
        let sides = |axis: &TableAxis| {
            (
                player_of.get(axis.input).copied().unwrap_or(spare),
                axis.offset(reference),
                axis.offset(patient),
            )
        };

        let mut centre = self.intercepts.clone();
        let mut linear = vec![vec![0.0; centre.len()]; spare + 1];
        // Pair tables are mostly out of cache. Fetching their corners in a loop of its own lets
        // the processor wait for many at once.
        let mut corners = Vec::with_capacity(self.tables.len());
        for table in &self.tables {
            match &table.axes[..] {
                [first, second] => {
                    let ((i, i0, i1), (j, j0, j1)) = (sides(first), sides(second));
                    for (column, &member) in table.members.iter().enumerate() {
                        let at = |offset: usize| table.scores[offset + column];
                        corners.push((
                            [i, j],
                            member,
                            [at(i0 + j0), at(i1 + j0), at(i0 + j1), at(i1 + j1)],
                        ));
                    }
                }
                axes => {
                    let (i, i0, i1) = axes.first().map_or((spare, 0, 0), sides);
                    let (linear, cells) =
                        (&mut linear[i], table.cell(i0).iter().zip(table.cell(i1)));
                    for (&member, (without, with)) in table.members.iter().zip(cells) {
                        centre[member] += (with + without) / 2.0;
                        linear[member] += (with - without) / 2.0;
                    }
                }
            }
        }
        let pair = |&(players, member, [neither, only_i, only_j, both]): &(
            [usize; 2],
            usize,
            [f64; 4],
        )| {
            centre[member] += (neither + only_i + only_j + both) / 4.0;
            linear[players[0]][member] += ((only_i - neither) + (both - only_j)) / 4.0;
            linear[players[1]][member] += ((only_j - neither) + (both - only_i)) / 4.0;
            Pair { players, member, coefficient: ((both - only_i) - (only_j - neither)) / 4.0 }
        };
        let mut pairs: Vec<Pair> = corners.iter().map(pair).collect();
        pairs.retain(|pair| pair.coefficient != 0.0 && !pair.players.contains(&spare));
        linear.pop();
        Quadratic { centre, linear, pairs }
    }
}

impl Quadratic {
    /// For each player, how much its effect varies between members.
    fn disagreement(&self) -> Vec<f64> {
        let spread = |members: &Vec<f64>| {
            let average = mean(members.iter().copied());
            members.iter().map(|effect| (effect - average) * (effect - average)).sum()
        };
        let mut spreads: Vec<f64> = self.linear.iter().map(spread).collect();
        for pair in &self.pairs {
            pair.players.iter().for_each(|&i| spreads[i] += pair.coefficient * pair.coefficient);
        }
        spreads
    }

    /// No member's log-odds is larger than this in magnitude, for any coalition.
    pub fn bound(&self) -> f64 {
        let mut bounds: Vec<f64> = self.centre.iter().map(|centre| centre.abs()).collect();
        for members in &self.linear {
            bounds.iter_mut().zip(members).for_each(|(bound, effect)| *bound += effect.abs());
        }
        self.pairs.iter().for_each(|pair| bounds[pair.member] += pair.coefficient.abs());
        bounds.into_iter().fold(0.0, f64::max)
    }
}
