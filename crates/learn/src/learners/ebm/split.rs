//! One boosting step on a main effect: a cut, and a Newton step on each side of it.

use std::ops::{Add, Range, Sub};

use riskglass_core::math::random::{Rng, RngExt};

const MIN_CURVATURE: f32 = 1e-4;
/// The largest Newton step, in log-odds. A leaf of confident mistakes has almost no curvature.
const MAX_STEP: f32 = 10.0;
/// Curvature added to each level when ordering them, so that rare ones sort to the middle.
const LEVEL_SMOOTHING: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    /// Towards a higher likelihood.
    pub gradient: f32,
    pub curvature: f32,
    pub rows: f32,
}

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            gradient: self.gradient + other.gradient,
            curvature: self.curvature + other.curvature,
            rows: self.rows + other.rows,
        }
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            gradient: self.gradient - other.gradient,
            curvature: self.curvature - other.curvature,
            rows: self.rows - other.rows,
        }
    }
}

impl Sums {
    #[inline(always)]
    fn is_leaf(self, min_leaf: f32) -> bool {
        (self.rows >= min_leaf) & (self.curvature >= MIN_CURVATURE)
    }

    /// A full Newton step, or none if too small for a leaf.
    fn step(self, min_leaf: f32) -> f32 {
        if self.is_leaf(min_leaf) {
            (self.gradient / self.curvature).clamp(-MAX_STEP, MAX_STEP)
        } else {
            0.0
        }
    }

    /// Twice the fall in loss from a full Newton step, or minus infinity if too small for a leaf.
    #[inline(always)]
    pub fn gain(self, min_leaf: f32) -> f32 {
        let gain = self.gradient * self.gradient / self.curvature;
        if self.is_leaf(min_leaf) { gain } else { f32::NEG_INFINITY }
    }
}

/// A change to a term's scores that is constant on each of a few rectangles of cells.
pub(super) struct Update {
    pub learning_rate: f32,
    pub min_leaf: f32,
    /// Curvature added to every leaf, so that one with little evidence takes a small step.
    ridge: f32,
    /// The length of a row of cells. A main effect has one row.
    width: usize,
    /// Rows, columns and step. They cover the term.
    patches: Vec<(Range<usize>, Range<usize>, f32)>,
}

impl Update {
    pub fn new(learning_rate: f64, min_leaf: usize, ridge: f32) -> Self {
        Self {
            ridge,
            learning_rate: learning_rate as f32,
            min_leaf: min_leaf as f32,
            width: 0,
            patches: Vec::new(),
        }
    }

    pub fn start(&mut self, width: usize) {
        self.width = width;
        self.patches.clear();
    }

    /// Adds cells that belong to the leaf with these sums. A leaf that is too small stays put.
    pub fn push(&mut self, rows: Range<usize>, columns: Range<usize>, leaf: Sums) {
        self.patches.push((rows, columns, self.step(leaf)));
    }

    fn step(&self, leaf: Sums) -> f32 {
        self.learning_rate
            * Sums { curvature: leaf.curvature + self.ridge, ..leaf }.step(self.min_leaf)
    }

    /// Whether the steps on the two sides of `cut` keep the risk lowest in `lowest_bin`.
    fn allows(&self, lowest_bin: Option<usize>, cut: usize, [left, right]: [Sums; 2]) -> bool {
        match lowest_bin {
            None => true,
            Some(lowest) if cut > lowest => self.step(left) <= self.step(right),
            Some(_) => self.step(left) >= self.step(right),
        }
    }

    /// If it is one step for the cells below a cut and one for the rest: the cut, and those steps.
    pub fn as_cut(&self) -> Option<(usize, [f32; 2])> {
        let [(_, left, below), (_, right, above)] = &self.patches[..] else { return None };
        (left.end == right.start).then_some((left.end, [*below, *above]))
    }

    /// Calls `write` on each cell with `value` of its step.
    pub fn paint(
        &self,
        cells: &mut [f32],
        value: impl Fn(f32) -> f32,
        write: impl Fn(&mut f32, f32),
    ) {
        for (rows, columns, step) in &self.patches {
            let value = value(*step);
            for row in rows.clone() {
                cells[row * self.width..][columns.clone()]
                    .iter_mut()
                    .for_each(|cell| write(cell, value));
            }
        }
    }
}

/// Turns each entry into the total of it and all before it.
pub(super) fn accumulate(sums: &mut [Sums]) {
    let mut total = Sums::default();
    for entry in sums {
        total = total + *entry;
        *entry = total;
    }
}

/// The best number of bins to put on the left, given running totals (not empty), and the gain
/// with that cut. All of them, if no cut is allowed or helps.
pub(super) fn best_cut(totals: &[Sums], min_leaf: f32) -> (usize, f32) {
    best_allowed_cut(totals, min_leaf, |_, _| true)
}

/// `allows` is given a cut, and the sums on its left.
fn best_allowed_cut(
    totals: &[Sums],
    min_leaf: f32,
    allows: impl Fn(usize, Sums) -> bool,
) -> (usize, f32) {
    let whole = totals[totals.len() - 1];
    let mut best = (totals.len(), whole.gain(min_leaf));
    for (bin, &left) in totals.iter().enumerate() {
        let gain = left.gain(min_leaf) + (whole - left).gain(min_leaf);
        if gain > best.1 && allows(bin + 1, left) {
            best = (bin + 1, gain);
        }
    }
    best
}

pub(super) fn random_cut(bins: usize, rng: &mut Rng) -> usize {
    rng.random_range(1..bins.max(2) as u32) as usize
}

/// Proposes the best step on a number. Returns its gain.
pub(super) fn number(sums: &mut [Sums], lowest_bin: Option<usize>, update: &mut Update) -> f32 {
    accumulate(sums);
    let (whole, min_leaf) = (sums[sums.len() - 1], update.min_leaf);
    let (cut, gain) = best_allowed_cut(sums, min_leaf, |cut, left| {
        update.allows(lowest_bin, cut, [left, whole - left])
    });
    number_at(cut, sums.len(), [sums[cut - 1], whole - sums[cut - 1]], lowest_bin, update);
    gain
}

/// Proposes a step on each side of `cut`, or one for both if that would go the wrong way.
pub(super) fn number_at(
    cut: usize,
    bins: usize,
    sides: [Sums; 2],
    lowest_bin: Option<usize>,
    update: &mut Update,
) {
    let [left, right] =
        if update.allows(lowest_bin, cut, sides) { sides } else { [sides[0] + sides[1]; 2] };
    update.start(bins);
    update.push(0..1, 0..cut, left);
    update.push(0..1, cut..bins, right);
}

/// Proposes a step on a category, cut where its levels are ordered by their own steps.
/// No level in `ascending` gets a smaller step than those before it.
pub(super) fn category(sums: &[Sums], ascending: &[usize], update: &mut Update) -> f32 {
    let mut pulls: Vec<f32> =
        sums.iter().map(|level| level.gradient / (level.curvature + LEVEL_SMOOTHING)).collect();
    for &[lower, higher] in ascending.array_windows() {
        pulls[higher] = pulls[higher].max(pulls[lower].next_up());
    }
    let mut order: Vec<usize> = (0..sums.len()).collect();
    order.sort_by(|&a, &b| pulls[a].total_cmp(&pulls[b]));
    let mut totals: Vec<Sums> = order.iter().map(|&level| sums[level]).collect();
    accumulate(&mut totals);
    let (whole, lowest) = (totals[totals.len() - 1], (!ascending.is_empty()).then_some(0));
    let (cut, gain) = best_allowed_cut(&totals, update.min_leaf, |cut, left| {
        update.allows(lowest, cut, [left, whole - left])
    });
    let left = totals[cut - 1];
    update.start(sums.len());
    for (rank, level) in order.into_iter().enumerate() {
        update.push(0..1, level..level + 1, if rank < cut { left } else { whole - left });
    }
    gain
}
