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
    /// Each after the member that has it.
    pub pairs: Vec<(usize, Pair)>,
    /// Those that every member has. They cannot change which member is highest.
    pub shared: Vec<Pair>,
}

pub(super) struct Pair {
    pub players: [usize; 2],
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
        let mut shared = Vec::new();
        for table in &self.shared {
            let ((i, i0, i1), (j, j0, j1)) = (sides(&table.axes[0]), sides(&table.axes[1]));
            let scores = [i0 + j0, i1 + j0, i0 + j1, i1 + j1].map(|offset| table.scores[offset]);
            let [constant, of_i, of_j, coefficient] = coefficients(scores);
            centre.iter_mut().for_each(|centre| *centre += constant);
            linear[i].iter_mut().for_each(|effect| *effect += of_i);
            linear[j].iter_mut().for_each(|effect| *effect += of_j);
            shared.push(Pair { players: [i, j], coefficient });
        }
        let mut pairs = Vec::with_capacity(corners.len());
        for (players @ [i, j], member, scores) in corners {
            let [constant, of_i, of_j, coefficient] = coefficients(scores);
            centre[member] += constant;
            linear[i][member] += of_i;
            linear[j][member] += of_j;
            pairs.push((member, Pair { players, coefficient }));
        }
        let counts = |pair: &Pair| pair.coefficient != 0.0 && !pair.players.contains(&spare);
        pairs.retain(|(_, pair)| counts(pair));
        shared.retain(counts);
        linear.pop();
        Quadratic { centre, linear, pairs, shared }
    }
}

/// Of 1, σᵢ, σⱼ and σᵢσⱼ, from a pair's scores as each of its inputs comes from the patient.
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
                for (signs, linear) in signs.iter().zip(&self.linear) {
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
        let spread = |members: &Vec<f64>| {
            let average = mean(members.iter().copied());
            members.iter().map(|effect| (effect - average) * (effect - average)).sum()
        };
        let mut spreads: Vec<f64> = self.linear.iter().map(spread).collect();
        for (_, pair) in &self.pairs {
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
        for (member, pair) in &self.pairs {
            bounds[*member] += pair.coefficient.abs();
        }
        let shared: f64 = self.shared.iter().map(|pair| pair.coefficient.abs()).sum();
        bounds.into_iter().fold(0.0, f64::max) + shared
    }
}
