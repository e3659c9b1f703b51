//! The SIMD kernels: an ensemble's score for all 2ⁿ coalitions of a [`Quadratic`].
//!
//! The lowest [`LOW`] players span a block of coalitions. The other players are walked through, with
//! the members in SIMD lanes. Before a block is filled, a bound removes every member that cannot give
//! the maximum anywhere in it. `additive` does so for members that differ only in main effects, and
//! `paired` for any. The pairs that all members share are summed once, here.
//!
//! Sums are 32-bit fixed point. They are exact, so the walk does not drift and all targets agree,
//! and an integer maximum is one instruction everywhere, which a float maximum in wasm is not.

mod additive;
mod block;
mod paired;

use std::num::NonZero;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8, mask32x8};

use super::quadratic::{Pair, Quadratic};
use crate::math::simd::{BLOCK, LANES};
use crate::predictor::Combine;
use block::{LOW, Sums, add_pair};

/// The largest log-odds maps to this, which leaves room for the difference of two members.
const FULL_SCALE: f64 = (1 << 29) as f64;

/// A number for each of [`LANES`] members, which are called a group.
type Lanes = [i32; LANES];

/// A [`Quadratic`] in fixed point, with its players in the order of a coalition's bits.
struct Game {
    members: usize,
    /// Log-odds per unit.
    unit: f32,
    /// By group. The members that fill the last group are too low to give the maximum.
    centre: Vec<Lanes>,
    /// By player, then group. Players that are added to fill a block have no effect.
    linear: Vec<Vec<Lanes>>,
    /// Each after the member that has it.
    pairs: Vec<(usize, FixedPair)>,
    /// By block. Empty if the members share no pair.
    shared: Vec<Sums>,
}

#[derive(Clone, Copy)]
struct FixedPair {
    lower: usize,
    upper: usize,
    coefficient: i32,
}

/// Bit i of an index into `scores` stands for player `order[i]`.
// Not inlined: a browser optimises a small function sooner, and swaps it in at the next call.
#[inline(never)]
pub(super) fn score_all(
    quadratic: &Quadratic,
    order: &[usize],
    combine: Combine,
    scores: &mut Vec<f32>,
) {
    let game = dispatch!(Level::new(), simd => Game::new(simd, quadratic, order));
    scores.resize(1 << game.linear.len(), 0.0);
    let blocks = scores.as_chunks_mut().0;
    let combine = if game.members == 1 { Combine::Max } else { combine };
    if combine == Combine::Max && game.pairs.is_empty() {
        additive::fill(&game, blocks);
    } else {
        paired::fill(&game, combine, blocks);
    }
    scores.truncate(1 << order.len());
}

impl Game {
    #[inline(always)]
    fn new<S: Simd>(simd: S, quadratic: &Quadratic, order: &[usize]) -> Self {
        let members = quadratic.centre.len();
        let unit = (quadratic.bound().max(1.0) / FULL_SCALE) as f32;
        let scale = 1.0 / f64::from(unit);
        let grouped = |values: &[f64], filling: i32| {
            let mut groups = vec![[filling; LANES]; members.div_ceil(LANES)];
            for (lane, value) in groups.as_flattened_mut().iter_mut().zip(values) {
                *lane = rounded(value * scale);
            }
            groups
        };
        let centre = grouped(&quadratic.centre, -FULL_SCALE as i32 - 1024);
        let mut linear: Vec<_> =
            order.iter().map(|&player| grouped(quadratic.linear(player), 0)).collect();
        linear.resize_with(order.len().max(LOW), || grouped(&[], 0));

        let mut bit_of = vec![0; order.len()];
        for (bit, &player) in order.iter().enumerate() {
            bit_of[player] = bit;
        }
        let fixed = |&Pair { players: [i, j], coefficient }: &Pair| FixedPair {
            lower: bit_of[i].min(bit_of[j]),
            upper: bit_of[i].max(bit_of[j]),
            coefficient: rounded(coefficient * scale),
        };
        let pairs = quadratic.pairs.iter().map(|(member, pair)| (*member, fixed(pair))).collect();
        let shared: Vec<FixedPair> = quadratic.shared.iter().map(fixed).collect();
        let shared = sum_pairs(simd, &shared, linear.len());
        Self { members, unit, centre, linear, pairs, shared }
    }

    #[inline(always)]
    fn shared(&self, block: usize) -> &Sums {
        self.shared.get(block).unwrap_or(&[0; BLOCK])
    }
}

/// To the nearest whole number, which must fit.
#[inline(always)]
fn rounded(value: f64) -> i32 {
    // Adding 1.5 × 2⁵² leaves it in the low bits, which is quicker than a cast.
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}

/// By block, what `pairs` add to each coalition. Each player above the first block doubles the list.
#[inline(always)]
fn sum_pairs<S: Simd>(simd: S, pairs: &[FixedPair], players: usize) -> Vec<Sums> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut blocks = Vec::with_capacity(1 << (players - LOW));
    let first = blocks.push_mut([0; BLOCK]);
    for pair in pairs {
        add_pair(simd, first, *pair);
    }
    for player in LOW..players {
        // As the player's σ goes from -1 to +1, each pair adds twice its coefficient times its other σ.
        let (mut within_block, mut above_block) = ([0; BLOCK], Vec::new());
        for pair in pairs.iter().filter(|pair| [pair.lower, pair.upper].contains(&player)) {
            if pair.lower < LOW {
                let change = FixedPair { coefficient: -2 * pair.coefficient, ..*pair };
                add_pair(simd, &mut within_block, change);
            } else {
                above_block.push((pair.lower + pair.upper - player - LOW, 2 * pair.coefficient));
            }
        }
        let within_block = block::load(simd, &within_block);
        for index in 0..blocks.len() {
            let signed =
                |&(bit, change): &(usize, i32)| change * (2 * (index >> bit & 1) as i32 - 1);
            let change: i32 = above_block.iter().map(signed).sum();
            let mut sums = block::load(simd, &blocks[index]);
            for (sum, within) in sums.iter_mut().zip(within_block) {
                *sum += within + change;
            }
            blocks.push(block::to_sums(sums));
        }
    }
    blocks
}

/// Finds a member whose centre is the highest, or nearly so. Any member would do as the leader of a
/// block, so its number may take its centre's lowest bits.
struct LeaderSearch<S: Simd> {
    number_bits: i32,
    numbers: i32x8<S>,
    top: i32x8<S>,
}

impl<S: Simd> LeaderSearch<S> {
    #[inline(always)]
    fn new(simd: S, game: &Game) -> Self {
        Self {
            number_bits: (game.centre.len() * LANES).next_power_of_two() as i32 - 1,
            numbers: load(simd, &[0, 1, 2, 3, 4, 5, 6, 7]),
            top: i32x8::splat(simd, i32::MIN),
        }
    }

    /// Takes the groups in order.
    #[inline(always)]
    fn add(&mut self, centres: i32x8<S>) {
        self.top = self.top.max(centres & !self.number_bits | self.numbers);
        self.numbers += LANES as i32;
    }

    #[inline(always)]
    fn leader(&self, game: &Game) -> usize {
        ((self.top.reduce_max() & self.number_bits) as usize).min(game.members - 1)
    }
}

/// Groups whose members have a bit each in a `u64`.
const GROUPS_PER_WORD: usize = 64 / LANES;

/// Some members of up to [`GROUPS_PER_WORD`] groups. They are gathered before any is visited, since
/// a branch for each group would often be mispredicted.
#[derive(Default)]
struct Contenders(u64);

impl Contenders {
    #[inline(always)]
    fn add<S: Simd>(&mut self, group: usize, members: mask32x8<S>) {
        self.0 |= members.to_bitmask() << (group * LANES);
    }
}

impl Iterator for Contenders {
    /// Counted from the start of the first group.
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let member = NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(member as usize)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> i32x8<S> {
    i32x8::from_slice(simd, lanes)
}
