//! Random-effects summaries of performance over centres (Debray et al., BMJ 2017;356:i6460).
//!
//! The AUC is pooled as a logit, and observed over expected as a logarithm. The variance between
//! centres is estimated by REML, and the intervals are Hartung and Knapp's.

use riskglass_core::Range;
use riskglass_core::math::{logit, sigmoid};
use riskglass_core::model::card::{Estimate, Group, Measures, Pooled, PooledMeasure};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::interval::{Z, square};

/// A prediction interval has two degrees of freedom fewer than there are groups.
const MIN_GROUPS: usize = 3;
const MAX_STEPS: usize = 10_000;

struct Effect {
    size: f64,
    variance: f64,
}

pub fn pool(groups: &[Group]) -> Option<Pooled> {
    let of = |effect: &dyn Fn(&Measures) -> Option<Effect>, back: fn(f64) -> f64| {
        let effects = groups.iter().filter_map(|group| effect(&group.measures));
        summary(
            &effects
                .filter(|it| it.size.is_finite() && it.variance.is_normal())
                .collect::<Vec<_>>(),
            back,
        )
    };
    (groups.len() >= MIN_GROUPS).then(|| Pooled {
        auc: of(&|it| Some(Effect::of(it.auc).as_logit()), sigmoid),
        observed_expected: of(
            &|it| Some(Effect::of(it.observed_expected?.map(libm::log))),
            libm::exp,
        ),
        calibration_slope: of(&|it| Some(Effect::of(it.calibration_slope)), |slope| slope),
    })
}

impl Effect {
    /// From a normal interval, of which one end may have been cut short.
    fn of(Estimate { estimate, low, high }: Estimate) -> Self {
        Self { size: estimate, variance: square((estimate - low).max(high - estimate) / Z) }
    }

    fn as_logit(&self) -> Self {
        Self {
            size: logit(self.size),
            variance: self.variance / square(self.size * (1.0 - self.size)),
        }
    }
}

/// `back` returns from the scale of the effects.
fn summary(effects: &[Effect], back: fn(f64) -> f64) -> Option<PooledMeasure> {
    // The sum over the effects, each with its weight at this variance between them.
    let sum = |between: f64, value: &dyn Fn(&Effect, f64) -> f64| {
        effects.iter().map(|it| value(it, 1.0 / (it.variance + between))).sum::<f64>()
    };
    let mean = |between: f64| {
        sum(between, &|it, weight| weight * it.size) / sum(between, &|_, weight| weight)
    };
    let mut between = 0.0;
    for _ in 0..MAX_STEPS {
        let centre = mean(between);
        let excess =
            sum(between, &|it, weight| square(weight) * (square(it.size - centre) - it.variance));
        let next = (excess / sum(between, &|_, weight| square(weight))
            + 1.0 / sum(between, &|_, weight| weight))
        .max(0.0);
        if (next - std::mem::replace(&mut between, next)).abs() < 1e-14 {
            break;
        }
    }

    let (estimate, count) = (mean(between), effects.len() as f64);
    let spread = sum(between, &|it, weight| weight * square(it.size - estimate)) / (count - 1.0);
    let variance = spread / sum(between, &|_, weight| weight);
    let margin = |freedom: f64, variance: f64| {
        Some(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975) * variance.sqrt())
    };
    let (of_mean, of_new) =
        (margin(count - 1.0, variance)?, margin(count - 2.0, variance + between)?);
    Some(PooledMeasure {
        mean: Estimate { estimate, low: estimate - of_mean, high: estimate + of_mean }.map(back),
        new_centre: Range { low: back(estimate - of_new), high: back(estimate + of_new) },
    })
}
