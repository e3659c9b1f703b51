//! The doubt that a cohort's size leaves in a trained model's risks.

use riskglass_core::math::{logit, mean};
use riskglass_core::model::uncertainty::Uncertainty;
use riskglass_core::predictor::ebm::Ebm;
use riskglass_core::{Ensemble, Predictor};
use riskglass_learn::Learner;
use riskglass_learn::smooth::{self, Flexibility};

use super::pipeline::Trained;
use super::prepared_set::PreparedSet;
use super::search::scores;
use crate::cohort::Cohort;
use crate::evaluate::calibration::FittedCalibration;
use crate::recipe::{Choice, Recipe};

/// Keeps the log-odds of a risk finite.
const MIN_RISK: f64 = 1e-9;
/// About the degrees of freedom that a pair uses. A product has one, and was picked among many.
const BOOSTED_PAIR_FREEDOM: f64 = 10.0;
const PRODUCT_FREEDOM: f64 = 1.5;

/// Only EBMs and regressions are near enough to a smooth fit to be judged by its covariance.
pub(crate) fn measure(
    cohort: &Cohort,
    recipe: &Recipe,
    set: &PreparedSet,
    Trained { members, products, .. }: &Trained,
    calibration: &FittedCalibration,
) -> Option<Uncertainty> {
    let curved = Flexibility::for_inputs(set.chosen.inputs.len());
    let flexibility = match recipe.choice().ok()? {
        None => curved,
        Some(Choice { model, .. }) if model.is_stack() => return None,
        Some(Choice { model, .. }) => match model.untuned().ok()? {
            Learner::Ebm(_) | Learner::SplineLogistic(_) | Learner::Cox(_) => curved,
            learner if learner.is_regression() => Flexibility::Straight,
            _ => return None,
        },
    };
    let rows = set.blanks().completed(set.rows.view());
    let products = *products as f64;
    let pair_freedom = |pairs: f64| {
        (pairs - products).max(0.0) * BOOSTED_PAIR_FREEDOM + products * PRODUCT_FREEDOM
    };
    if let ([Predictor::Hazards(hazards)], Some(history)) =
        (&members[..], set.training.history(cohort))
    {
        let mut by_cause = hazards.causes().zip(history.causes()).map(|(cause, ending)| {
            let (additive, pairs) = without_pairs(&cause.predictor);
            smooth::uncertainty(
                set.for_smooth(),
                &history.outcomes(ending),
                flexibility,
                &scores(&additive, &rows),
                pair_freedom(pairs),
            )
        });
        let own = by_cause.next()?;
        return Some(Uncertainty { competing: by_cause.next().map(Box::new), ..own });
    }
    let (additive, pairs): (Vec<Predictor>, Vec<f64>) = members.iter().map(without_pairs).unzip();
    let calibrated = |score| logit(calibration.risk(score).clamp(MIN_RISK, 1.0 - MIN_RISK));
    let scores = Ensemble::new(&additive, recipe.combine()).scores(rows.view());
    Some(smooth::uncertainty(
        set.for_smooth(),
        &set.training.outcomes(&set.training.positions),
        flexibility,
        &scores.into_iter().map(calibrated).collect::<Vec<_>>(),
        pair_freedom(mean(pairs)),
    ))
}

/// Also returns how many pairs it had.
fn without_pairs(member: &Predictor) -> (Predictor, f64) {
    let Some(Ebm { intercept, terms }) = member.as_ebm() else { return (member.clone(), 0.0) };
    let mains: Vec<_> = terms.iter().filter(|term| term.axes.len() == 1).cloned().collect();
    let pairs = (terms.len() - mains.len()) as f64;
    (Predictor::Ebm(Ebm { intercept: *intercept, terms: mains }), pairs)
}
