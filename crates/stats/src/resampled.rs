//! Tests of whether models differ, from a measure of each in the same validation splits.

use riskglass_core::math::mean;
use riskglass_core::model::card::Estimate;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::groups::variance;
use crate::tails::f_tail;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paired {
    pub difference: Estimate,
    /// Two-sided.
    pub p: f64,
}

/// The corrected resampled t-test (Nadeau and Bengio, Machine Learning 2003;52:239-281). Splits
/// share training rows, so the variance of the mean of J differences is taken as
/// s² (1/J + `held_out_ratio`), where that is the held-out rows per training row.
pub fn corrected_t(differences: &[f64], held_out_ratio: f64) -> Option<Paired> {
    let (count, estimate) = (differences.len() as f64, mean(differences.iter().copied()));
    let t = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    let variance = variance(differences) * (1.0 / count + held_out_ratio);
    let margin = t.inverse_cdf(0.975) * variance.sqrt();
    let p = if estimate == 0.0 {
        1.0
    } else {
        f_tail(estimate * estimate / variance, [1.0, count - 1.0])?
    };
    Some(Paired {
        difference: Estimate { estimate, low: estimate - margin, high: estimate + margin },
        p,
    })
}

/// One-way analysis of variance, which takes every value as independent of the others.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anova {
    pub f: f64,
    /// Between the groups, and within them.
    pub freedom: [f64; 2],
    pub p: f64,
    within: f64,
}

impl Anova {
    pub fn of(groups: &[&[f64]]) -> Option<Self> {
        let all = groups.concat();
        let squares = |values: &[f64]| variance(values) * (values.len() as f64 - 1.0);
        let freedom = [groups.len() as f64 - 1.0, all.len() as f64 - groups.len() as f64];
        let inside: f64 = groups.iter().map(|group| squares(group)).sum();
        let within = inside / freedom[1];
        let f = (squares(&all) - inside).max(0.0) / freedom[0] / within;
        Some(Self { f, freedom, p: f_tail(f, freedom)?, within })
    }

    /// The p of Fisher's least significant difference between two of its groups.
    pub fn pair(&self, groups: [&[f64]; 2]) -> Option<f64> {
        let [a, b] = groups.map(|group| mean(group.iter().copied()));
        let variance: f64 = groups.iter().map(|group| self.within / group.len() as f64).sum();
        f_tail((a - b) * (a - b) / variance, [1.0, self.freedom[1]])
    }
}
