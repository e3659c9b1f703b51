//! Upper tails of the usual distributions.

use statrs::function::gamma::checked_gamma_ur;

pub fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

pub fn chi_square_tail(statistic: f64, freedom: usize) -> f64 {
    // It refuses a statistic of zero, and the slightly negative ones that rounding makes of that.
    checked_gamma_ur(freedom as f64 / 2.0, statistic / 2.0).unwrap_or(1.0)
}
