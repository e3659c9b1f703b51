//! The rows of a kernel matrix, worked out when asked for, of which the latest used are kept.

use std::rc::Rc;

use riskglass_core::engine::points::Points;
use riskglass_core::predictor::instances::Kernel;

/// 128 MB, which is the whole matrix for 5,700 rows.
pub(super) const CELLS: usize = 1 << 25;

pub(super) struct Cache<'a> {
    kernel: Kernel,
    rows: &'a [Vec<f64>],
    points: Points,
    /// Each row's kernel with itself.
    pub diagonal: Vec<f32>,
    /// By row, its values if they are kept, and when it was last asked for.
    values: Vec<(Option<Rc<Vec<f32>>>, u64)>,
    kept: Vec<usize>,
    capacity: usize,
    clock: u64,
}

impl<'a> Cache<'a> {
    /// It keeps about `cells` values at most.
    pub fn new(kernel: Kernel, rows: &'a [Vec<f64>], cells: usize) -> Self {
        let with_itself =
            |row: &Vec<f64>| kernel.values(&Points::new(std::slice::from_ref(row)), row)[0];
        Self {
            kernel,
            rows,
            points: Points::new(rows),
            diagonal: rows.iter().map(with_itself).collect(),
            values: vec![(None, 0); rows.len()],
            kept: Vec::new(),
            capacity: cells.div_ceil(rows.len()),
            clock: 0,
        }
    }

    /// The kernel of `row` with every row, as [`Kernel::values`] gives it.
    pub fn row(&mut self, row: usize) -> Rc<Vec<f32>> {
        self.clock += 1;
        let values = self.values[row].0.take().unwrap_or_else(|| {
            self.make_room();
            self.kept.push(row);
            Rc::new(self.kernel.values(&self.points, &self.rows[row]))
        });
        self.values[row] = (Some(Rc::clone(&values)), self.clock);
        values
    }

    fn make_room(&mut self) {
        if self.kept.len() >= self.capacity
            && let Some(stalest) =
                (0..self.kept.len()).min_by_key(|&at| self.values[self.kept[at]].1)
        {
            self.values[self.kept.swap_remove(stalest)].0 = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_the_stalest_row_and_gives_the_same_values() {
        let rows: Vec<Vec<f64>> = (0..10).map(|x| vec![f64::from(x)]).collect();
        let mut cache = Cache::new(Kernel::Polynomial(1.0, 0.0, 1), &rows, 30);
        for row in [1, 2, 3, 1, 4, 2] {
            assert_eq!(cache.row(row)[7], 7.0 * row as f32);
        }
        let kept: Vec<usize> = (0..10).filter(|&row| cache.values[row].0.is_some()).collect();
        assert_eq!(kept, [1, 2, 4]);
    }
}
