//! The fewest patients from which to develop a model of a binary outcome (Riley et al., Stat Med
//! 2019;38:1276-96 and BMJ 2020;368:m441). They are the most that any of three criteria asks for:
//!
//! 1. The effects need shrinking by at most a tenth.
//! 2. The apparent Nagelkerke's R² is at most 0.05 too high.
//! 3. The overall risk is known to within 0.05.

use riskglass_core::math::{logit, normal_density, normal_quantile, sigmoid};

/// Nagelkerke's R² that Riley et al. advise where nothing better is known.
pub const MODEST_R_SQUARED: f64 = 0.15;
const SHRINKAGE: f64 = 0.9;
const OPTIMISM: f64 = 0.05;
const MARGIN: f64 = 0.05;

/// `r_squared` is Nagelkerke's, as expected of the model. It and `prevalence` are between 0 and 1.
pub fn patients_needed(parameters: usize, prevalence: f64, r_squared: f64) -> usize {
    let cox_snell = r_squared * cox_snell(entropy(prevalence));
    let for_shrinkage = |shrinkage: f64| {
        parameters as f64 / ((shrinkage - 1.0) * libm::log(1.0 - cox_snell / shrinkage))
    };
    let for_overall_risk = (1.96 / MARGIN) * (1.96 / MARGIN) * prevalence * (1.0 - prevalence);
    let most =
        for_shrinkage(SHRINKAGE.max(r_squared / (r_squared + OPTIMISM))).max(for_overall_risk);
    most.ceil() as usize
}

/// Nagelkerke's R² of a model with this AUC, if its log-odds is normal with one variance among those
/// with the event and those without (Riley, Van Calster and Collins, Stat Med 2021;40:859-64).
/// They simulate that, and here it is integrated.
pub fn r_squared_of_auc(auc: f64, prevalence: f64) -> f64 {
    const STEP: f64 = 0.05;
    let gap = std::f64::consts::SQRT_2 * normal_quantile(auc);
    let loss_at = |x: f64| {
        let density = (1.0 - prevalence) * normal_density(x) + prevalence * normal_density(x - gap);
        density * entropy(sigmoid(logit(prevalence) + gap * (x - gap / 2.0)))
    };
    let loss: f64 =
        (-160..=160).map(|step| STEP * loss_at(gap / 2.0 + STEP * f64::from(step))).sum();
    cox_snell(entropy(prevalence) - loss) / cox_snell(entropy(prevalence))
}

/// Of a model that lowers the mean log loss by `gain`.
fn cox_snell(gain: f64) -> f64 {
    1.0 - libm::exp(-2.0 * gain)
}

fn entropy(risk: f64) -> f64 {
    [risk, 1.0 - risk]
        .into_iter()
        .filter(|&share| share > 0.0)
        .map(|share| -share * libm::log(share))
        .sum()
}
