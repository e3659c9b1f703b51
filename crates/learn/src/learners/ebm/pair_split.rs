//! One boosting step on a pair, and FAST's measure of a pair (Lou et al., KDD 2013).
//!
//! A step cuts one input, then each side of that cut along the other input: four leaves.

use fearless_simd::{Level, dispatch};
use riskglass_core::math::random::Rng;

use super::split::{Sums, Update, accumulate, best_cut, random_cut};

/// For each cell, the sums over it and all cells above and to the left. Kept as three planes, so
/// that the search runs along a row in SIMD lanes.
#[derive(Default)]
struct Totals {
    height: usize,
    width: usize,
    planes: [Vec<f32>; 3],
}

/// Reusable space for the search.
#[derive(Default)]
pub(super) struct PairSearch {
    /// As given, and transposed.
    totals: [Totals; 2],
    /// The best gain to the left and to the right of each first cut.
    gains: [Vec<f32>; 2],
}

impl Totals {
    fn load(&mut self, height: usize, width: usize, at: impl Fn(usize, usize) -> Sums) {
        (self.height, self.width) = (height, width);
        self.planes.iter_mut().for_each(|plane| plane.resize(height * width, 0.0));
        let [gradients, curvatures, rows] =
            self.planes.each_mut().map(|plane| plane.chunks_exact_mut(width));
        for (row, ((gradients, curvatures), rows)) in
            gradients.zip(curvatures).zip(rows).enumerate()
        {
            for column in 0..width {
                let sums = at(row, column);
                (gradients[column], curvatures[column], rows[column]) =
                    (sums.gradient, sums.curvature, sums.rows);
            }
        }
    }

    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> Sums {
        let [gradient, curvature, rows] =
            [0, 1, 2].map(|plane| self.planes[plane][row * self.width + column]);
        Sums { gradient, curvature, rows }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> impl Iterator<Item = Sums> {
        let plane = |plane: usize| &self.planes[plane][row * self.width..][..self.width];
        let planes = plane(0).iter().zip(plane(1)).zip(plane(2));
        planes.map(|((&gradient, &curvature), &rows)| Sums { gradient, curvature, rows })
    }

    /// For each column cut at this row's cut: the gains of the two left and the two right quadrants.
    #[inline(always)]
    fn quadrant_gains(&self, row: usize, min_leaf: f32) -> impl Iterator<Item = [f32; 2]> {
        let (upper, whole) =
            (self.at(row, self.width - 1), self.at(self.height - 1, self.width - 1));
        self.row(row).zip(self.row(self.height - 1)).map(move |(upper_left, left)| {
            let upper_right = upper - upper_left;
            [
                upper_left.gain(min_leaf) + (left - upper_left).gain(min_leaf),
                upper_right.gain(min_leaf) + (whole - left - upper_right).gain(min_leaf),
            ]
        })
    }
}

/// Turns a table of sums into running totals in both directions.
fn accumulate_table(sums: &mut [Sums], width: usize) {
    sums.chunks_exact_mut(width).for_each(accumulate);
    for cell in width..sums.len() {
        sums[cell] = sums[cell] + sums[cell - width];
    }
}

impl PairSearch {
    /// The gain of the best split into four quadrants.
    pub fn strength(&mut self, sums: &mut [Sums], width: usize, min_leaf: f32) -> f32 {
        accumulate_table(sums, width);
        let totals = &mut self.totals[0];
        totals.load(sums.len() / width, width, |row, column| sums[row * width + column]);
        let gains = (0..totals.height).flat_map(|row| totals.quadrant_gains(row, min_leaf));
        gains.map(|[left, right]| left + right).fold(0.0, f32::max)
    }

    /// Proposes a step, cut at random if given a generator. Returns its gain.
    pub fn propose(
        &mut self,
        sums: &mut [Sums],
        width: usize,
        mut rng: Option<&mut Rng>,
        update: &mut Update,
    ) -> f32 {
        accumulate_table(sums, width);
        let height = sums.len() / width;
        let (transposed, first_cut, gain) = match rng.as_deref_mut() {
            Some(rng) => {
                if random_cut(3, rng) == 1 {
                    (true, random_cut(height, rng), 0.0)
                } else {
                    (false, random_cut(width, rng), 0.0)
                }
            }
            None => self.best_first_cut(sums, width, update.min_leaf),
        };

        let (across, along) = if transposed { (height, width) } else { (width, height) };
        let at = |row: usize, column: usize| {
            sums[if transposed { column * width + row } else { row * width + column }]
        };
        let left: Vec<Sums> = (0..along).map(|row| at(row, first_cut - 1)).collect();
        let right: Vec<Sums> = (0..along).map(|row| at(row, across - 1) - left[row]).collect();
        update.start(width);
        for (columns, side) in [(0..first_cut, left), (first_cut..across, right)] {
            let cut = rng
                .as_deref_mut()
                .map_or_else(|| best_cut(&side, update.min_leaf).0, |rng| random_cut(along, rng));
            for (rows, leaf) in
                [(0..cut, side[cut - 1]), (cut..along, side[along - 1] - side[cut - 1])]
            {
                if transposed {
                    update.push(columns.clone(), rows, leaf)
                } else {
                    update.push(rows, columns.clone(), leaf)
                }
            }
        }
        gain
    }

    /// Whether it cuts the first input and not the second, where, and the gain of the four leaves.
    fn best_first_cut(&mut self, sums: &[Sums], width: usize, min_leaf: f32) -> (bool, usize, f32) {
        let height = sums.len() / width;
        self.totals[0].load(height, width, |row, column| sums[row * width + column]);
        self.totals[1].load(width, height, |row, column| sums[column * width + row]);
        let mut best = (false, width, 0.0);
        for (transposed, totals) in [false, true].into_iter().zip(&self.totals) {
            for side in &mut self.gains {
                side.clear();
                side.resize(totals.width, f32::NEG_INFINITY);
            }
            let [lefts, rights] = &mut self.gains;
            dispatch!(Level::new(), _simd => for row in 0..totals.height - 1 {
                for ((left, right), gains) in lefts.iter_mut().zip(rights.iter_mut()).zip(totals.quadrant_gains(row, min_leaf)) {
                    *left = if gains[0] > *left { gains[0] } else { *left };
                    *right = if gains[1] > *right { gains[1] } else { *right };
                }
            });
            for (column, (left, right)) in lefts.iter().zip(rights.iter()).enumerate() {
                if left + right > best.2 {
                    best = (transposed, column + 1, left + right);
                }
            }
        }
        best
    }
}
