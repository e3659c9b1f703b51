//! The maximum or the mean of any members. A member's own pairs change its linear coefficients as
//! the players above the block join, so each block is worked out afresh.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::block::{self, LOW, Sums, VECTORS, Vectors};
use super::{Contenders, GROUPS_PER_WORD, Game, Lanes, LeaderSearch, load};
use crate::math::simd::{BLOCK, Block, LANES, sigmoids};
use crate::predictor::Combine;

/// A group's centres, then its linear coefficients for each player of the block.
type Tile = [Lanes; 1 + LOW];

/// The members' coefficients in one block.
#[derive(Clone)]
struct State {
    /// By group.
    tiles: Vec<Tile>,
    /// By player above the block who may yet join, then group: half of what that adds to the centre.
    high: Vec<Lanes>,
}

impl State {
    fn zeros(groups: usize, high: usize) -> Self {
        Self { tiles: vec![Tile::default(); groups], high: vec![[0; LANES]; high * groups] }
    }

    /// With no player above the block, and before any pair is allowed for.
    fn first(game: &Game) -> Self {
        let (low, high) = game.linear.split_at(LOW);
        let tile = |group: usize| {
            std::array::from_fn(
                |row| if row == 0 { game.centre[group] } else { low[row - 1][group] },
            )
        };
        let mut tiles: Vec<Tile> = (0..game.centre.len()).map(tile).collect();
        for linear in high {
            for (tile, effects) in tiles.iter_mut().zip(linear) {
                tile[0] = std::array::from_fn(|lane| tile[0][lane] - effects[lane]);
            }
        }
        Self { tiles, high: high.concat() }
    }

    #[inline(always)]
    fn linear(&mut self, player: usize, member: usize) -> &mut i32 {
        let (group, lane) = (member / LANES, member % LANES);
        match player.checked_sub(LOW) {
            None => &mut self.tiles[group][1 + player][lane],
            Some(high) => &mut self.high[high * self.tiles.len() + group][lane],
        }
    }
}

/// A game with its members' own pairs laid out for the walk.
struct Walk<'a> {
    game: &'a Game,
    first: State,
    /// For each player above the block, what its joining adds to the lower players' linear
    /// coefficients. The centres' places are 0.
    couplings: Vec<State>,
    /// For each member, what its pairs within the block add to each coalition of it.
    inner: Vec<Sums>,
    /// By group, the most that a member's pairs in `inner` add or take away.
    slack: Vec<Lanes>,
}

#[inline(never)]
pub(super) fn fill(game: &Game, combine: Combine, blocks: &mut [Block]) {
    dispatch!(Level::new(), simd => Walk::new(simd, game).fill(simd, combine, blocks));
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn new<S: Simd>(simd: S, game: &'a Game) -> Self {
        let (groups, high) = (game.centre.len(), game.linear.len() - LOW);
        let mut couplings: Vec<State> = (0..high).map(|k| State::zeros(groups, k)).collect();
        let (mut inner, mut slack) = (vec![[0; BLOCK]; game.members], vec![[0; LANES]; groups]);
        let mut first = State::first(game);
        for &(member, pair) in &game.pairs {
            if pair.upper >= LOW {
                *couplings[pair.upper - LOW].linear(pair.lower, member) += 2 * pair.coefficient;
                *first.linear(pair.lower, member) -= pair.coefficient;
                if pair.lower >= LOW {
                    *first.linear(pair.upper, member) -= pair.coefficient;
                    first.tiles[member / LANES][0][member % LANES] += pair.coefficient;
                }
            } else {
                slack.as_flattened_mut()[member] += pair.coefficient.abs();
                block::add_pair(simd, &mut inner[member], pair);
            }
        }
        Self { game, first, couplings, inner, slack }
    }

    /// Takes the blocks in counting order. Each is an earlier one that its lowest player has joined.
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, combine: Combine, blocks: &mut [Block]) {
        let high = self.couplings.len();
        let lowest = |index: usize| (index.trailing_zeros() as usize).min(high);
        // `states[k]` is the latest block whose lowest player is `LOW + k`, and the last has none.
        let mut states = self.couplings.clone();
        states.push(self.first.clone());
        for (index, block) in blocks.iter_mut().enumerate() {
            let k = lowest(index);
            if index > 0 {
                let (lower, higher) = states.split_at_mut(k + 1);
                self.join(simd, &higher[lowest(index - (1 << k)) - k - 1], k, &mut lower[k]);
            }
            let (tiles, shared) = (&states[k].tiles, self.game.shared(index));
            match combine {
                Combine::Max => {
                    let scores = block::plus(simd, self.highest(simd, tiles), shared);
                    block::store_log_odds(scores, self.game.unit, block);
                }
                Combine::Mean => self.fill_mean(simd, tiles, shared, block),
            }
        }
    }

    /// Takes σ of player `LOW + k` from -1 to +1.
    #[inline(always)]
    fn join<S: Simd>(&self, simd: S, before: &State, k: usize, after: &mut State) {
        let (pairs, (kept, own)) = (&self.couplings[k], before.high.split_at(after.high.len()));
        let sources = before.tiles.iter().zip(&pairs.tiles).zip(own);
        for (new, ((old, pairs), own)) in after.tiles.iter_mut().zip(sources) {
            new[0] = sum(simd, &sum(simd, &old[0], own), own);
            for row in 1..1 + LOW {
                new[row] = sum(simd, &old[row], &pairs[row]);
            }
        }
        for (new, (old, pairs)) in after.high.iter_mut().zip(kept.iter().zip(&pairs.high)) {
            *new = sum(simd, old, pairs);
        }
    }

    #[inline(always)]
    fn highest<S: Simd>(&self, simd: S, tiles: &[Tile]) -> Vectors<S> {
        let mut search = LeaderSearch::new(simd, self.game);
        for tile in tiles {
            search.add(load(simd, &tile[0]));
        }
        let leader = search.leader(self.game);
        let own = coefficients(tiles, leader);
        let mut best = self.member_block(simd, own, leader);
        let floor = own[0] - self.slack.as_flattened()[leader];

        let words = tiles.chunks(GROUPS_PER_WORD).zip(self.slack.chunks(GROUPS_PER_WORD));
        for (word, (some, slack)) in words.enumerate() {
            let mut rivals = Contenders::default();
            for (group, (tile, slack)) in some.iter().zip(slack).enumerate() {
                // The most by which each member can beat the leader anywhere in the block.
                let mut lead = load(simd, &tile[0]) + load(simd, slack) - floor;
                for row in 1..1 + LOW {
                    lead += (load(simd, &tile[row]) - own[row]).abs();
                }
                rivals.add(group, lead.simd_gt(0));
            }
            for rival in rivals {
                let member = word * GROUPS_PER_WORD * LANES + rival;
                if member != leader && member < self.game.members {
                    let sums = self.member_block(simd, coefficients(tiles, member), member);
                    block::raise(&mut best, sums);
                }
            }
        }
        best
    }

    /// Sums each risk and its complement, so that the log-odds stays precise near 0 and 1.
    #[inline(always)]
    fn fill_mean<S: Simd>(&self, simd: S, tiles: &[Tile], shared: &Sums, block: &mut Block) {
        let mut sums = [[f32x8::splat(simd, 0.0); 2]; VECTORS];
        for member in 0..self.game.members {
            let own = self.member_block(simd, coefficients(tiles, member), member);
            for (sums, value) in sums.iter_mut().zip(block::plus(simd, own, shared)) {
                let log_odds = value.to_float::<f32x8<S>>() * self.game.unit;
                let [risk, complement] = sigmoids(log_odds);
                *sums = [sums[0] + risk, sums[1] + complement];
            }
        }
        for (lanes, [risk, complement]) in block.as_chunks_mut::<LANES>().0.iter_mut().zip(sums) {
            (risk / complement).store_slice(lanes);
        }
        for odds in block {
            *odds = libm::logf(*odds);
        }
    }

    /// One member's log-odds over the block, less the shared pairs.
    #[inline(always)]
    fn member_block<S: Simd>(
        &self,
        simd: S,
        [centre, linear @ ..]: [i32; 1 + LOW],
        member: usize,
    ) -> Vectors<S> {
        block::plus(simd, block::of_main_effects(simd, centre, linear), &self.inner[member])
    }
}

#[inline(always)]
fn coefficients(tiles: &[Tile], member: usize) -> [i32; 1 + LOW] {
    let tile = &tiles[member / LANES];
    std::array::from_fn(|row| tile[row][member % LANES])
}

#[inline(always)]
fn sum<S: Simd>(simd: S, a: &Lanes, b: &Lanes) -> Lanes {
    (load(simd, a) + load(simd, b)).into()
}
