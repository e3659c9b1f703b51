//! Every member's log-odds as a function of the coalition, against one background row.
//!
//! Let σᵢ be +1 where input i comes from the patient and -1 where it comes from the background
//! row. With terms of one or two inputs, a member's log-odds is exactly
//!
//! centre + Σ linearᵢ σᵢ + Σ pairᵢⱼ σᵢ σⱼ.

use fearless_simd::{Level, Simd, dispatch};
use ndarray::aview1;

use super::tables::{Binned, EbmTables, TableAxis};
use crate::math::simd::{BLOCK, Block, load, store};

pub(super) struct Quadratic {
    /// By member.
    pub centre: Vec<f64>,
    /// By player, then member.
    linear: Vec<f64>,
    /// Each after the member that has it.
    pub pairs: Vec<(usize, Pair)>,
    /// Those that every member has. They cannot change which member is highest.
    pub shared: Vec<Pair>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Pair {
    pub players: [usize; 2],
    pub coefficient: f64,
}

/// A patient and a background row.
pub(super) struct Sides<'a> {
    pub patient: &'a Binned,
    pub reference: &'a Binned,
    /// The [`EbmTables::pair_scores`] with neither of a pair's inputs from the patient, only the
    /// first, only the second, and both.
    pub corners: [&'a [f64]; 4],
}

impl EbmTables {
    pub(super) fn differing_inputs(&self, a: &Binned, b: &Binned) -> Vec<usize> {
        let mut differs = vec![false; self.axes.iter().map(|it| it.input + 1).max().unwrap_or(0)];
        for (axis, (a, b)) in self.axes.iter().zip(a.iter().zip(b)) {
            differs[axis.input] |= a != b;
        }
        (0..differs.len()).filter(|&input| differs[input]).collect()
    }

    /// For each two rows, the score of each of the members' own pairs, with its first input from the
    /// first row and its second from the second. These tables do not fit in the cache together, so
    /// each serves all the rows at once.
    pub(super) fn pair_scores<'a>(
        &self,
        rows: impl Iterator<Item = [&'a Binned; 2]>,
    ) -> Vec<Vec<f64>> {
        let rows: Vec<_> = rows.collect();
        let (mut by_row, mut start) = (vec![vec![0.0; self.own_pairs.len()]; rows.len()], 0);
        for table in self.mains_and_pairs().1 {
            let (first, second) = (table.axes[0], table.axes[1]);
            for column in 0..table.members.len() {
                for ([a, b], scores) in rows.iter().zip(&mut by_row) {
                    scores[start + column] =
                        table.scores[first.offset(a) + second.offset(b) + column];
                }
            }
            start += table.members.len();
        }
        by_row
    }

    /// `players` holds every input on which the two rows' bins differ.
    #[inline(never)]
    pub(super) fn quadratic(&self, sides: &Sides, players: &[usize]) -> Quadratic {
        dispatch!(Level::new(), simd => self.quadratic_in(simd, sides, players))
    }

    #[inline(always)]
    fn quadratic_in<S: Simd>(&self, simd: S, sides: &Sides, players: &[usize]) -> Quadratic {
        // Other inputs go to a spare last player, whose coefficients all come out as 0.
        let (spare, members) = (players.len(), self.intercepts.len());
        let mut player_of = vec![spare; players.iter().max().map_or(0, |last| last + 1)];
        for (player, &input) in players.iter().enumerate() {
            player_of[input] = player;
        }
        let player = |input: usize| player_of.get(input).copied().unwrap_or(spare);
        // An axis's player, and its offsets for σ = -1 and +1.
        let placed = |axis: &TableAxis| {
            (player(axis.input), axis.offset(sides.reference), axis.offset(sides.patient))
        };
        let counts = |pair: Pair| {
            (pair.coefficient != 0.0) & (pair.players[0] != spare) & (pair.players[1] != spare)
        };

        let (mut shared_centre, mut shared_linear) = (0.0, vec![0.0; spare + 1]);
        let mut shared = Vec::new();
        for table in &self.shared {
            let ((i, i0, i1), (j, j0, j1)) = (placed(&table.axes[0]), placed(&table.axes[1]));
            let scores = [i0 + j0, i1 + j0, i0 + j1, i1 + j1].map(|offset| table.scores[offset]);
            let [constant, of_i, of_j, coefficient] = coefficients(scores);
            shared_centre += constant;
            shared_linear[i] += of_i;
            shared_linear[j] += of_j;
            shared.push(Pair { players: [i, j], coefficient });
        }
        shared.retain(|&pair| counts(pair));

        let mut without = vec![0.0; (spare + 1) * members];
        let mut linear = without.clone();
        for table in self.mains_and_pairs().0 {
            let (i, i0, i1) = table.axes.first().map_or((spare, 0, 0), placed);
            table.add_cell(simd, &mut without[i * members..], i0);
            table.add_cell(simd, &mut linear[i * members..], i1);
        }
        let mut centre: Vec<f64> = self.intercepts.iter().map(|own| own + shared_centre).collect();
        let by_player = without.chunks_exact(members).zip(linear.chunks_exact_mut(members));
        for ((without, with), shared) in by_player.zip(shared_linear) {
            for (centre, (without, with)) in centre.iter_mut().zip(without.iter().zip(with)) {
                *centre += (*with + without) / 2.0;
                *with = (*with - without) / 2.0 + shared;
            }
        }

        let (mut pairs, mut kept) = (vec![(0, Pair::default()); self.own_pairs.len()], 0);
        let [neither, only_i, only_j, both] = sides.corners;
        for (at, &(member, [first, second])) in self.own_pairs.iter().enumerate() {
            let [constant, of_i, of_j, coefficient] =
                coefficients([neither[at], only_i[at], only_j[at], both[at]]);
            let (i, j) = (player(first), player(second));
            centre[member] += constant;
            linear[i * members + member] += of_i;
            linear[j * members + member] += of_j;
            // One that does not count is written over, since a branch would often be mispredicted.
            pairs[kept] = (member, Pair { players: [i, j], coefficient });
            kept += usize::from(counts(pairs[kept].1));
        }
        pairs.truncate(kept);
        linear.truncate(spare * members);
        Quadratic { centre, linear, pairs, shared }
    }
}

/// Of 1, σᵢ, σⱼ and σᵢσⱼ, from a pair's scores as each of its inputs comes from the patient.
#[inline(always)]
fn coefficients([neither, only_i, only_j, both]: [f64; 4]) -> [f64; 4] {
    [
        neither + only_i + only_j + both,
        (only_i - neither) + (both - only_j),
        (only_j - neither) + (both - only_i),
        (both - only_i) - (only_j - neither),
    ]
    .map(|sum| sum / 4.0)
}

impl Quadratic {
    /// By member.
    pub fn linear(&self, player: usize) -> &[f64] {
        &self.linear[player * self.centre.len()..][..self.centre.len()]
    }

    #[inline(always)]
    fn by_player(&self) -> impl Iterator<Item = &[f64]> {
        self.linear.chunks_exact(self.centre.len())
    }

    /// Each member's log-odds for a block of coalitions, given each player's σ in them.
    #[inline(never)]
    pub fn evaluate(&self, signs: &[Block], members: &mut [Block]) {
        let mut shared = [0.0; BLOCK];
        for &Pair { players: [i, j], coefficient } in &self.shared {
            for (sum, (first, second)) in shared.iter_mut().zip(signs[i].iter().zip(&signs[j])) {
                *sum += first * second * coefficient as f32;
            }
        }
        dispatch!(Level::new(), simd => {
            for (member, block) in members.iter_mut().enumerate() {
                let mut sums = load(simd, &shared.map(|sum| sum + self.centre[member] as f32));
                for (signs, linear) in signs.iter().zip(self.by_player()) {
                    for (sum, sign) in sums.iter_mut().zip(load(simd, signs)) {
                        *sum += sign * linear[member] as f32;
                    }
                }
                store(sums, block);
            }
            for &(member, Pair { players: [i, j], coefficient }) in &self.pairs {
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
        let spread = |members: &[f64]| {
            let (effects, total) = (aview1(members), aview1(members).sum());
            effects.dot(&effects) - total * total / members.len() as f64
        };
        let mut spreads: Vec<f64> = self.by_player().map(spread).collect();
        for (_, pair) in &self.pairs {
            for &i in &pair.players {
                spreads[i] += pair.coefficient * pair.coefficient;
            }
        }
        spreads
    }

    /// No member's log-odds is larger than this in magnitude, for any coalition.
    #[inline(always)]
    pub fn bound(&self) -> f64 {
        let mut bounds: Vec<f64> = self.centre.iter().map(|centre| centre.abs()).collect();
        for members in self.by_player() {
            bounds.iter_mut().zip(members).for_each(|(bound, effect)| *bound += effect.abs());
        }
        for (member, pair) in &self.pairs {
            bounds[*member] += pair.coefficient.abs();
        }
        let shared: f64 = self.shared.iter().map(|pair| pair.coefficient.abs()).sum();
        bounds.into_iter().fold(0.0, f64::max) + shared
    }
}
