//! The maximum of members that have no pairs of their own, as is usual for those trained here.
//!
//! A member's block is then always the same but for a constant, and so is the most by which it can
//! gain on another member within a block. Both are worked out once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8};

use super::block::{self, LOW, Sums, VECTORS};
use super::{Contenders, GROUPS_PER_WORD, Game, Lanes, LeaderSearch, load};
use crate::math::simd::{Block, LANES};

#[inline(never)]
pub(super) fn fill(game: &Game, blocks: &mut [Block]) {
    dispatch!(Level::new(), simd => walk(simd, game, blocks));
}

/// Takes the blocks in Gray code order, so that one player changes at each step.
#[inline(always)]
fn walk<S: Simd>(simd: S, game: &Game, blocks: &mut [Block]) {
    let (low, high) = game.linear.split_at(LOW);
    let mut shapes: Vec<Sums> = Vec::with_capacity(game.members);
    for member in 0..game.members {
        let linear = std::array::from_fn(|player| low[player].as_flattened()[member]);
        shapes.push(block::to_sums(block::of_main_effects(simd, 0, linear)));
    }
    let mut centres = game.centre.clone();
    for linear in high {
        for (centre, effect) in centres.iter_mut().zip(linear) {
            *centre = (load(simd, centre) - load(simd, effect)).into();
        }
    }
    // By leader, where its gains are, once it has led.
    let (mut gains, mut gains_at) =
        (Vec::with_capacity(game.members * centres.len()), vec![None; game.members]);
    let no_change = vec![[0; LANES]; centres.len()];

    for step in 0..blocks.len() {
        let (index, player) = (step ^ (step >> 1), step.trailing_zeros());
        let linear = high.get(player as usize).unwrap_or(&no_change);
        let factor = if index.wrapping_shr(player) & 1 == 1 { 2 } else { -2 };
        let mut search = LeaderSearch::new(simd, game);
        for (centre, effect) in centres.iter_mut().zip(linear) {
            let moved = load(simd, centre) + load(simd, effect) * factor;
            search.add(moved);
            *centre = moved.into();
        }
        let leader = search.leader(game);
        let start = match gains_at[leader] {
            Some(start) => start,
            None => *gains_at[leader].insert(push_gains(simd, low, leader, &mut gains)),
        };

        let floor = centres.as_flattened()[leader];
        let mut best = [i32x8::splat(simd, i32::MIN); VECTORS];
        let words = centres.chunks(GROUPS_PER_WORD).zip(gains[start..].chunks(GROUPS_PER_WORD));
        for ((centres, gains), shapes) in words.zip(shapes.chunks(GROUPS_PER_WORD * LANES)) {
            let mut contenders = Contenders::default();
            for (group, (centre, gain)) in centres.iter().zip(gains).enumerate() {
                let highest = load(simd, centre) + load(simd, gain);
                contenders.add(group, highest.simd_gt(floor));
            }
            for member in contenders {
                let centre = [i32x8::splat(simd, centres.as_flattened()[member]); VECTORS];
                block::raise(&mut best, block::plus(simd, centre, &shapes[member]));
            }
        }
        let scores = block::plus(simd, best, game.shared(index));
        block::store_log_odds(scores, game.unit, &mut blocks[index]);
    }
}

/// Appends, by group, the most that each member gains on the leader anywhere in a block, and returns
/// where they start. The leader's own is 1, so that it is among the contenders.
#[inline(always)]
fn push_gains<S: Simd>(
    simd: S,
    low: &[Vec<Lanes>],
    leader: usize,
    gains: &mut Vec<Lanes>,
) -> usize {
    let start = gains.len();
    let own: [i32; LOW] = std::array::from_fn(|player| low[player].as_flattened()[leader]);
    for group in 0..low[0].len() {
        let mut gain = i32x8::splat(simd, 0);
        for (linear, own) in low.iter().zip(own) {
            gain += (load(simd, &linear[group]) - own).abs();
        }
        gains.push(gain.into());
    }
    gains[start..].as_flattened_mut()[leader] = 1;
    start
}
