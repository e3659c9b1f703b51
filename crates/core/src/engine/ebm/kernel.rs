//! The SIMD kernel: an ensemble's score for all 2ⁿ coalitions of a [`Quadratic`].
//!
//! The lowest [`LOW`] players span a block of coalitions, which one member fills by doubling. The
//! other players are walked in counting order, with the members in SIMD lanes. Before a block is
//! filled, a bound removes every member that cannot give the maximum anywhere in it.
//!
//! Sums are 32-bit fixed point. They are exact, so the walk does not drift and all targets agree,
//! and an integer maximum is one instruction everywhere, which a float maximum in wasm is not.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::quadratic::{Pair, Quadratic};
use crate::math::simd::{LANES, sigmoids};
use crate::predictor::Combine;

const LANE_BITS: usize = LANES.ilog2() as usize;
const LOW: usize = 6;
const BLOCK: usize = 1 << LOW;
const VECTORS: usize = BLOCK / LANES;
/// Groups whose members have a bit each in a `u64`.
const WORD: usize = 64 / LANES;
/// The largest log-odds maps to this, which leaves room for the difference of two members.
const FULL_SCALE: f64 = (1 << 29) as f64;

/// A number for each of [`LANES`] members, which are called a group.
type Lanes = [i32; LANES];
/// A group's centres, then its linear coefficients for each player of the block.
type Tile = [Lanes; 1 + LOW];

/// A [`Quadratic`] in fixed point.
struct FixedPointGame {
    members: usize,
    /// Log-odds per unit.
    unit: f32,
    /// Players that are added to fill a block have no effect.
    root: State,
    /// For each player above the block, its pairs with each lower player, in the places of that
    /// player's linear coefficients. The centres' places are 0.
    couplings: Vec<State>,
    /// For each member, what its pairs within the block add to each coalition of it.
    inner: Vec<[i32; BLOCK]>,
    /// By group, the most that a member's own pairs in `inner` add or take away.
    slack: Vec<Lanes>,
}

/// The coefficients that are left when the highest players have been decided.
#[derive(Clone)]
struct State {
    /// By group.
    tiles: Vec<Tile>,
    /// Linear coefficients by player above the block, then group.
    high: Vec<Lanes>,
}

impl State {
    fn zeros(groups: usize, high: usize) -> Self {
        Self { tiles: vec![Tile::default(); groups], high: vec![[0; LANES]; high * groups] }
    }

    /// Row 0 is the centre, and row 1 + i is player i.
    #[inline(always)]
    fn at(&mut self, row: usize, member: usize) -> &mut i32 {
        let (group, lane) = (member / LANES, member % LANES);
        match row.checked_sub(1 + LOW) {
            None => &mut self.tiles[group][row][lane],
            Some(high) => &mut self.high[high * self.tiles.len() + group][lane],
        }
    }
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
    dispatch!(Level::new(), simd => {
        let game = FixedPointGame::new(quadratic, order);
        scores.resize(BLOCK << game.couplings.len(), 0.0);
        game.walk(simd, combine, scores);
    });
    scores.truncate(1 << order.len());
}

impl FixedPointGame {
    #[inline(always)]
    fn new(quadratic: &Quadratic, order: &[usize]) -> Self {
        let members = quadratic.centre.len();
        let (groups, high) = (members.div_ceil(LANES), order.len().saturating_sub(LOW));
        let unit = (quadratic.bound().max(1.0) / FULL_SCALE) as f32;
        let scale = 1.0 / f64::from(unit);
        let fixed = |value: f64| (value * scale).round_ties_even() as i32;

        let mut root = State::zeros(groups, high);
        let rows =
            [&quadratic.centre].into_iter().chain(order.iter().map(|&i| &quadratic.linear[i]));
        for (row, values) in rows.enumerate() {
            (0..).zip(values).for_each(|(member, &value)| *root.at(row, member) = fixed(value));
        }
        // Low, so that the padding is seldom taken for a leader or a rival.
        (members..groups * LANES).for_each(|pad| *root.at(0, pad) = -FULL_SCALE as i32 - 1024);

        let mut bit_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(bit, &player)| bit_of[player] = bit);
        let mut couplings: Vec<State> = (0..high).map(|k| State::zeros(groups, k)).collect();
        // A pair's lower bit, its upper bit and its coefficient.
        let placed = |pair: &Pair| {
            let [a, b] = pair.players.map(|player| bit_of[player]);
            (a.min(b), a.max(b), fixed(pair.coefficient))
        };
        let mut shared = [0; BLOCK];
        for (lower, upper, value) in quadratic.shared.iter().map(placed) {
            if upper >= LOW {
                (0..members)
                    .for_each(|member| *couplings[upper - LOW].at(1 + lower, member) += value);
            } else {
                add_pair(&mut shared, [lower, upper], value);
            }
        }
        let (mut inner, mut slack) = (vec![shared; members], vec![[0; LANES]; groups]);
        for &(member, ref pair) in &quadratic.pairs {
            let (lower, upper, value) = placed(pair);
            if upper >= LOW {
                *couplings[upper - LOW].at(1 + lower, member) += value;
            } else {
                slack.as_flattened_mut()[member] += value.abs();
                add_pair(&mut inner[member], [lower, upper], value);
            }
        }
        Self { members, unit, root, couplings, inner, slack }
    }

    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, combine: Combine, scores: &mut [f32]) {
        let high = self.couplings.len();
        // `states[k]` has all but the lowest `LOW + k` players decided.
        let mut states = self.couplings.clone();
        states.push(self.root.clone());
        for (index, block) in scores.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let changed = (index.trailing_zeros() as usize).saturating_add(1).min(high);
            for k in (0..changed).rev() {
                let (decided, open) = states.split_at_mut(k + 1);
                self.decide(simd, &open[0], k, index >> k & 1 == 1, &mut decided[k]);
            }
            if combine == Combine::Max || self.members == 1 {
                self.fill_max(simd, &states[0].tiles, block);
            } else {
                self.fill_mean(simd, &states[0].tiles, block);
            }
        }
    }

    /// Fixes σ of player `LOW + k`, the last one of `open`.
    #[inline(always)]
    fn decide<S: Simd>(&self, simd: S, open: &State, k: usize, present: bool, decided: &mut State) {
        let (pairs, (kept, own)) = (&self.couplings[k], open.high.split_at(decided.high.len()));
        let sources = open.tiles.iter().zip(&pairs.tiles).zip(own);
        for (new, ((old, pairs), own)) in decided.tiles.iter_mut().zip(sources) {
            new[0] = moved(simd, present, &old[0], own);
            for row in 1..1 + LOW {
                new[row] = moved(simd, present, &old[row], &pairs[row]);
            }
        }
        for (new, (old, pairs)) in decided.high.iter_mut().zip(kept.iter().zip(&pairs.high)) {
            *new = moved(simd, present, old, pairs);
        }
    }

    #[inline(always)]
    fn fill_max<S: Simd>(&self, simd: S, tiles: &[Tile], block: &mut [f32]) {
        // Any member will do as the leader, so its number may take its centre's lowest bits.
        let numbers = (tiles.len() * LANES).next_power_of_two() as i32 - 1;
        let mut members = load(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let mut top = i32x8::splat(simd, i32::MIN);
        for tile in tiles {
            top = top.max(load(simd, &tile[0]) & !numbers | members);
            members += LANES as i32;
        }
        let leader = ((top.reduce_max() & numbers) as usize).min(self.members - 1);
        let own = coefficients(tiles, leader);
        let mut best = self.member_block(simd, own, leader);
        let floor = own[0] - self.slack.as_flattened()[leader];

        // Rivals are gathered first, since a branch for each group would often be mispredicted.
        let words = tiles.chunks(WORD).zip(self.slack.chunks(WORD));
        for (word, (some, slack)) in words.enumerate() {
            let mut rivals = 0;
            for (group, (tile, slack)) in some.iter().zip(slack).enumerate() {
                // The most by which each member can beat the leader anywhere in the block.
                let mut lead = load(simd, &tile[0]) + load(simd, slack) - floor;
                for row in 1..1 + LOW {
                    lead += (load(simd, &tile[row]) - own[row]).abs();
                }
                rivals |= lead.simd_gt(0).to_bitmask() << (group * LANES);
            }
            while rivals != 0 {
                let member = word * WORD * LANES + rivals.trailing_zeros() as usize;
                rivals &= rivals - 1;
                if member != leader && member < self.members {
                    let values = self.member_block(simd, coefficients(tiles, member), member);
                    for (best, value) in best.iter_mut().zip(&values) {
                        *best = best.max(*value);
                    }
                }
            }
        }
        for (lanes, best) in block.as_chunks_mut::<LANES>().0.iter_mut().zip(&best) {
            (best.to_float::<f32x8<S>>() * self.unit).store_slice(lanes);
        }
    }

    /// Sums each risk and its complement, so that the log-odds stays precise near 0 and 1.
    #[inline(always)]
    fn fill_mean<S: Simd>(&self, simd: S, tiles: &[Tile], block: &mut [f32]) {
        let mut sums = [[f32x8::splat(simd, 0.0); 2]; VECTORS];
        for member in 0..self.members {
            let values = self.member_block(simd, coefficients(tiles, member), member);
            for (sums, value) in sums.iter_mut().zip(&values) {
                let [risk, complement] = sigmoids(simd, value.to_float::<f32x8<S>>() * self.unit);
                *sums = [sums[0] + risk, sums[1] + complement];
            }
        }
        for (lanes, [risk, complement]) in block.as_chunks_mut::<LANES>().0.iter_mut().zip(sums) {
            (risk / complement).store_slice(lanes);
        }
        block.iter_mut().for_each(|odds| *odds = libm::logf(*odds));
    }

    /// One member's log-odds over the block.
    #[inline(always)]
    fn member_block<S: Simd>(
        &self,
        simd: S,
        [centre, linear @ ..]: [i32; 1 + LOW],
        member: usize,
    ) -> [i32x8<S>; VECTORS] {
        const LANE_HAS_BIT: [[i32; LANES]; LANE_BITS] = [
            [0, -1, 0, -1, 0, -1, 0, -1],
            [0, 0, -1, -1, 0, 0, -1, -1],
            [0, 0, 0, 0, -1, -1, -1, -1],
        ];
        let mut first = i32x8::splat(simd, centre - linear.iter().sum::<i32>());
        for (has_bit, effect) in LANE_HAS_BIT.iter().zip(linear) {
            first += load(simd, has_bit) & (2 * effect);
        }
        let mut values = [first; VECTORS];
        for vector in 1..VECTORS {
            let bit = vector.ilog2() as usize;
            values[vector] = values[vector - (1 << bit)] + 2 * linear[LANE_BITS + bit];
        }
        for (value, inner) in values.iter_mut().zip(self.inner[member].as_chunks::<LANES>().0) {
            *value += i32x8::from_slice(simd, inner);
        }
        values
    }
}

/// Adds `value` × σᵢσⱼ to each coalition of a block.
#[inline(always)]
fn add_pair(sums: &mut [i32; BLOCK], [i, j]: [usize; 2], value: i32) {
    for (sum, mask) in sums.iter_mut().zip(0_u32..) {
        *sum += if ((mask >> i) ^ (mask >> j)) & 1 == 0 { value } else { -value };
    }
}

#[inline(always)]
fn coefficients(tiles: &[Tile], member: usize) -> [i32; 1 + LOW] {
    let tile = &tiles[member / LANES];
    std::array::from_fn(|row| tile[row][member % LANES])
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> i32x8<S> {
    i32x8::from_slice(simd, lanes)
}

#[inline(always)]
fn moved<S: Simd>(simd: S, is_up: bool, old: &Lanes, change: &Lanes) -> Lanes {
    let (old, change) = (load(simd, old), load(simd, change));
    (if is_up { old + change } else { old - change }).into()
}
