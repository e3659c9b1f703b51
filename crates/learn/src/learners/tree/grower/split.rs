//! Finds the best split in a histogram.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, i64x4};

use super::histogram::{CacheLine, Histogram, LANES, Layout};
use super::sums::Sums;
use crate::data::bins::{Column, MAX_BINS};

/// A gain below this share of the node's own score may be nothing but rounding.
const NOISE: f32 = 5e-7;

/// A node that is to be split, in fixed point.
#[derive(Clone, Copy)]
pub(super) struct Parent {
    pub sums: Sums,
    /// Of either side. Positive.
    pub min_weight: i32,
    pub lambda: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub column: usize,
    /// Those that go left.
    pub bins: u64,
    pub gain: f32,
    pub left: Sums,
}

impl Parent {
    /// `columns` and `chosen` are those that the layout was made from. The earlier in `chosen`
    /// wins a tie.
    pub fn best_split(
        self,
        histogram: &Histogram,
        layout: &Layout,
        columns: &[&Column],
        chosen: &[usize],
    ) -> Option<Split> {
        let gradient = self.sums.gradient() as f32;
        let own = gradient * gradient / (self.sums.weight() as f32 + self.lambda);
        let (mut best, mut to_beat, mut sorted) = (None, (own + own * NOISE, 0), Vec::new());
        for block in &layout.blocks {
            let lines = histogram.lines(block);
            sorted.clear();
            for (lane, &place) in block.places().iter().enumerate() {
                if !columns[chosen[place]].is_ordered {
                    sorted.extend_from_slice(&lines[sorted.len()..]);
                    let order = by_value(lines, lane);
                    (sorted.iter_mut().zip(order))
                        .for_each(|(line, bin)| line[lane] = lines[usize::from(bin)][lane]);
                }
            }
            let (scores, lasts) = self.scan(if sorted.is_empty() { lines } else { &sorted });
            for (lane, &place) in block.places().iter().enumerate() {
                if scores[lane] >= to_beat.0 && (scores[lane] > to_beat.0 || place < to_beat.1) {
                    to_beat = (scores[lane], place);
                    best = Some((lines, lane, lasts[lane] as usize));
                }
            }
        }
        let ((lines, lane, last), (score, place)) = (best?, to_beat);
        let (bins, left) = if columns[chosen[place]].is_ordered {
            lower_bins(lines, lane, last)
        } else {
            self.lower_levels(lines, lane, last)
        };
        Some(Split { column: chosen[place], bins, gain: score - own, left })
    }

    /// For each lane, the highest Σ G² / (H + λ) over two sides, and the left side's last line.
    /// The score is 0 where no split is allowed.
    fn scan(self, lines: &[CacheLine]) -> ([f32; LANES], [i32; LANES]) {
        dispatch!(Level::new(), simd => self.scan_with(simd, lines))
    }

    #[inline(always)]
    fn scan_with<S: Simd>(self, simd: S, lines: &[CacheLine]) -> ([f32; LANES], [i32; LANES]) {
        let zero = i32x8::splat(simd, 0);
        let (mut left_g, mut left_h, mut best, mut last, mut at) = (zero, zero, zero, zero, zero);
        for line in &lines[..lines.len() - 1] {
            let cells = line.map(|sums| sums.0);
            let low: i32x8<S> = i64x4::from_slice(simd, &cells[..LANES / 2]).bitcast();
            let high: i32x8<S> = i64x4::from_slice(simd, &cells[LANES / 2..]).bitcast();
            let (weights, gradients) = low.deinterleave(high);
            (left_g, left_h) = (left_g + gradients, left_h + weights);
            let right_g = i32x8::splat(simd, self.sums.gradient()) - left_g;
            let right_h = i32x8::splat(simd, self.sums.weight()) - left_h;
            let (gl, gr): (f32x8<S>, f32x8<S>) = (left_g.to_float(), right_g.to_float());
            let hl = left_h.to_float::<f32x8<S>>() + self.lambda;
            let hr = right_h.to_float::<f32x8<S>>() + self.lambda;
            // Floats that are not negative are in the order of their bits.
            let score: i32x8<S> = ((gl * gl * hr + gr * gr * hl) / (hl * hr)).bitcast();
            let score = left_h.min(right_h).simd_gt(self.min_weight - 1).select(score, zero);
            last = score.simd_gt(best).select(at, last);
            (best, at) = (best.max(score), at + 1);
        }
        (best.bitcast::<f32x8<S>>().to_array(), last.to_array())
    }

    /// A category's bins up to `last` in the order of their values, and their sums. Levels that the
    /// node lacks go with its heavier side.
    fn lower_levels(self, lines: &[CacheLine], lane: usize, last: usize) -> (u64, Sums) {
        let lower = &by_value(lines, lane)[..=last];
        let left: Sums = lower.iter().map(|&bin| lines[usize::from(bin)][lane]).sum();
        let is_heavier = left.weight() > (self.sums - left).weight();
        let lacking = (0..lines.len()).filter(|&bin| is_heavier && lines[bin][lane].is_empty());
        let bins = lower.iter().map(|&bin| usize::from(bin)).chain(lacking);
        (bins.fold(0, |set, bin| set | 1 << bin), left)
    }
}

/// A number's bins up to `last`, and their sums. The sides share the empty bins between them.
fn lower_bins(lines: &[CacheLine], lane: usize, last: usize) -> (u64, Sums) {
    let gap = lines[last + 1..].iter().take_while(|line| line[lane].is_empty()).count();
    ((2 << (last + gap.div_ceil(2))) - 1, lines[..=last].iter().map(|line| line[lane]).sum())
}

/// A lane's bins from the lowest value up, and then the empty ones.
fn by_value(lines: &[CacheLine], lane: usize) -> [u8; MAX_BINS] {
    let mut values = [f32::INFINITY; MAX_BINS];
    let mut end = 0;
    for (bin, line) in lines.iter().enumerate().filter(|(_, line)| !line[lane].is_empty()) {
        (values[bin], end) = (line[lane].value(), bin + 1);
    }
    let mut order = std::array::from_fn(|bin| bin as u8);
    order[..end].sort_by(|&a, &b| values[usize::from(a)].total_cmp(&values[usize::from(b)]));
    order
}
