//! The standard normal distribution from a table, for loops that would spend their time in `erfc`.

use std::sync::LazyLock;

use super::{normal_cdf, normal_density};

/// The distribution is within 10⁻¹⁵ of 0 or 1 beyond this.
const REACH: f64 = 8.0;
const NODES_PER_UNIT: f64 = 32.0;

pub(crate) static NORMAL_TABLE: LazyLock<NormalTable> = LazyLock::new(|| {
    let nodes = (0..=(2.0 * REACH * NODES_PER_UNIT) as i32).map(node_at);
    NormalTable(nodes.map(|z| [normal_cdf(z), normal_density(z)]).collect())
});

pub(crate) struct NormalTable(Vec<[f64; 2]>);

fn node_at(index: i32) -> f64 {
    f64::from(index) / NODES_PER_UNIT - REACH
}

impl NormalTable {
    /// By Taylor series from the nearest node: the distribution function to 2 × 10⁻¹¹, and the
    /// density to 10⁻⁶.
    #[inline]
    pub fn cdf_and_density(&self, z: f64) -> [f64; 2] {
        let z = z.clamp(-REACH, REACH);
        let index = ((z + REACH) * NODES_PER_UNIT + 0.5) as i32;
        let (node, [cdf, density]) = (node_at(index), self.0[index as usize]);
        let step = z - node;
        // The density's next three terms, over the density.
        let first = -node * step;
        let second = (node * node - 1.0) * step * step * 0.5;
        let third = (3.0 - node * node) * node * step * step * step * (1.0 / 6.0);
        let mean_density = density * (1.0 + first * 0.5 + second * (1.0 / 3.0) + third * 0.25);
        [cdf + step * mean_density, density * (1.0 + first + second)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_libm() {
        for z in (-9000..9000).map(|at| f64::from(at) / 997.0) {
            let [cdf, density] = NORMAL_TABLE.cdf_and_density(z);
            assert!((cdf - normal_cdf(z)).abs() < 2e-11, "{z}");
            assert!((density - normal_density(z)).abs() < 1e-6, "{z}");
        }
    }
}
