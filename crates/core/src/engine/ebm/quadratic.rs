//! Every member's log-odds as a function of the coalition, against one background row.
//!
//! Let σᵢ be +1 where input i comes from the patient and -1 where it comes from the background
//! row. With terms of one or two inputs, a member's log-odds is exactly
//!
//! centre + Σ linearᵢ σᵢ + Σ pairᵢⱼ σᵢ σⱼ.

use fearless_simd::{Level, dispatch};

use super::tables::{Binned, EbmTables, TableAxis};
use crate::math::mean;
use crate::math::simd::{BLOCK, Block, load, store};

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

impl EbmTables {
    pub(super) fn differing_inputs(&self, a: &Binned, b: &Binned) -> Vec<usize> {
        let mut differs = vec![false; self.axes.iter().map(|it| it.input + 1).max().unwrap_or(0)];
        for (axis, (a, b)) in self.axes.iter().zip(a.iter().zip(b)) {
            differs[axis.input] |= a != b;
        }
        (0..differs.len()).filter(|&input| differs[input]).collect()
    }

    /// `players` holds every input on which the two rows' bins differ.
    pub(super) fn quadratic(
        &self,
        patient: &Binned,
        reference: &Binned,
        players: &[usize],
    ) -> Quadratic {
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

        let (mains, pairs) = self.mains_and_pairs();
        let mut centre = self.intercepts.clone();
        let mut by_side = [(); 2].map(|()| vec![vec![0.0; centre.len()]; spare + 1]);
        for table in mains {
            let (i, i0, i1) = table.axes.first().map_or((spare, 0, 0), sides);
            table.add_cell(&mut by_side[0][i], i0);
            table.add_cell(&mut by_side[1][i], i1);
        }
        let [without, mut linear] = by_side;
        for (without, with) in without.iter().zip(&mut linear) {
            for (centre, (without, with)) in centre.iter_mut().zip(without.iter().zip(with)) {
                *centre += (*with + without) / 2.0;
                *with = (*with - without) / 2.0;
            }
        }
        // Pair tables are mostly out of cache. Fetching their corners in a loop of its own lets
        // the processor wait for many at once.
        let mut corners = Vec::with_capacity(pairs.len());
        for table in pairs {
            let ((i, i0, i1), (j, j0, j1)) = (sides(&table.axes[0]), sides(&table.axes[1]));
            for (column, &member) in table.members.iter().enumerate() {
                let at = |offset: usize| table.scores[offset + column];
                corners.push((
                    [i, j],
                    member,
                    [at(i0 + j0), at(i1 + j0), at(i0 + j1), at(i1 + j1)],
                ));
            }
        }
        for table in &self.shared {
            let ((i, i0, i1), (j, j0, j1)) = (sides(&table.axes[0]), sides(&table.axes[1]));
            let scores = [i0 + j0, i1 + j0, i0 + j1, i1 + j1].map(|offset| table.scores[offset]);
            corners.extend((0..centre.len()).map(|member| ([i, j], member, scores)));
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
    /// Each member's log-odds for a block of coalitions, given each player's σ in them.
    #[inline(never)]
    pub fn evaluate(&self, signs: &[Block], members: &mut [Block]) {
        dispatch!(Level::new(), simd => {
            for (member, block) in members.iter_mut().enumerate() {
                let mut sums = load(simd, &[self.centre[member] as f32; BLOCK]);
                for (signs, linear) in signs.iter().zip(&self.linear) {
                    for (sum, sign) in sums.iter_mut().zip(load(simd, signs)) {
                        *sum += sign * linear[member] as f32;
                    }
                }
                store(sums, block);
            }
            for &Pair { players: [i, j], member, coefficient } in &self.pairs {
                let (mut sums, first, second) =
                    (load(simd, &members[member]), load(simd, &signs[i]), load(simd, &signs[j]));
                for vector in 0..sums.len() {
                    sums[vector] += first[vector] * second[vector] * coefficient as f32;
                }
                store(sums, &mut members[member]);
            }
        });
    }

    /// For each player, how much its effect varies between members.
    pub fn disagreement(&self) -> Vec<f64> {
        let spread = |members: &Vec<f64>| {
            let average = mean(members.iter().copied());
            members.iter().map(|effect| (effect - average) * (effect - average)).sum()
        };
        let mut spreads: Vec<f64> = self.linear.iter().map(spread).collect();
        for pair in &self.pairs {
            for &i in &pair.players {
                spreads[i] += pair.coefficient * pair.coefficient;
            }
        }
        spreads
    }

    /// No member's log-odds is larger than this in magnitude, for any coalition.
    pub fn bound(&self) -> f64 {
        let mut bounds: Vec<f64> = self.centre.iter().map(|centre| centre.abs()).collect();
        for members in &self.linear {
            bounds.iter_mut().zip(members).for_each(|(bound, effect)| *bound += effect.abs());
        }
        for pair in &self.pairs {
            bounds[pair.member] += pair.coefficient.abs();
        }
        bounds.into_iter().fold(0.0, f64::max)
    }
}
