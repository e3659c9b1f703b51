//! A new calibrator and threshold, from another cohort.

use riskglass_core::Model;
use riskglass_core::math::random::seeded;
use riskglass_core::model::card::{Caution, Recalibration};
use riskglass_core::text::grouped;
use riskglass_learn::calibration::platt::Scored;
use riskglass_stats::performance;
use serde::{Deserialize, Serialize};

use super::external::ExternalCohort;
use crate::cohort::outcomes::require_events;
use crate::error::StudyError;
use crate::evaluate::calibration::FittedCalibration;
use crate::recipe::{CalibrationRule, MIN_EVENTS, Recipe, Slope, Validation};

/// A recalibration on fewer of the rarer outcome is small (Vergouwe et al., J Clin Epidemiol 2005).
const ENOUGH_EVENTS: usize = 100;

/// What a recalibration fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Update {
    #[default]
    SlopeAndIntercept,
    Intercept,
}

impl ExternalCohort<'_> {
    /// The model with a calibrator and a threshold fitted to this cohort, which `source` names.
    /// Its performance is that of each patient under those fitted without them.
    pub fn recalibrate(&self, source: &str, update: Update) -> Result<Model, StudyError> {
        let observed = self.everyone();
        let all = self.scores.iter().zip(&observed.events).zip(&observed.weights);
        let all = all.map(|((&score, &event), &weight)| Scored { score, event, weight });
        let scored: Vec<Scored> = all.filter(|it| it.weight > 0.0).collect();
        let outcomes: Vec<bool> = scored.iter().map(|it| it.event).collect();
        require_events(&outcomes, MIN_EVENTS)?;
        let (patients, events, event) =
            (self.events.len(), observed.count(true), self.event.clone());
        let before = observed.measures(&self.risks(), self.model.threshold);
        if before.auc.estimate < 0.5 {
            return Err(StudyError::RanksBackwards { auc: before.auc.estimate, event });
        }
        let mut rule = CalibrationRule::of_recalibration(&Recipe::of_model(self.model)?);
        let is_intercept_only = update == Update::Intercept;
        if is_intercept_only {
            rule.slope = Slope::Fixed(self.model.calibration().slope);
        }
        let FittedCalibration { calibrator, threshold, .. } = rule.fit(&scored);
        let (validation, mut predictions) = (Validation::default(), Vec::new());
        for held in validation.held_out(&outcomes, &mut seeded(0, 0)) {
            let side = |is_held: bool| {
                scored
                    .iter()
                    .zip(&held)
                    .filter(move |(_, held)| **held == is_held)
                    .map(|(&scored, _)| scored)
            };
            let calibration =
                rule.with_prevalence(|| threshold).fit(&side(false).collect::<Vec<_>>());
            predictions.extend(side(true).map(|scored| calibration.predict(scored)));
        }

        let mut model = Model { calibrator: Some(calibrator), threshold, ..self.model.clone() };
        if let Some(uncertainty) = &mut model.uncertainty {
            // Each new coefficient adds, on average, one over the cohort's information.
            let information = |it: &Scored| {
                it.weight * calibrator.risk(it.score) * (1.0 - calibrator.risk(it.score))
            };
            let coefficients = if is_intercept_only { 1.0 } else { 2.0 };
            uncertainty.extra_variance +=
                coefficients / scored.iter().map(information).sum::<f64>();
        }
        let card = &mut model.card;
        let method = format!(
            "{} of its recalibration on {} other patients{}",
            validation.describe(),
            grouped(patients),
            self.weighting
        );
        let replaced =
            card.performance.replace(performance(&method, true, &predictions, threshold));
        card.recalibrations.push(Recalibration {
            source: source.into(),
            patients,
            events,
            event,
            before,
            is_intercept_only,
            replaced: replaced.map(|old| (old.method, old.measures)),
        });
        let rarer = events.min(outcomes.len() - events);
        card.cautions.retain(|caution| !matches!(caution, Caution::Recalibration(_)));
        for earlier in &mut card.validations {
            earlier.is_before_recalibration = true;
        }
        let is_empty = |&input: &usize| self.values.iter().all(|row| row[input].is_nan());
        let empty: Vec<String> = (0..self.model.inputs.len())
            .filter(is_empty)
            .map(|input| self.model.inputs[input].label.clone())
            .collect();
        if !empty.is_empty() {
            card.cautions.push(Caution::recalibrated_without(&empty));
        }
        if rarer < ENOUGH_EVENTS {
            card.cautions.push(Caution::small_recalibration(rarer));
        }
        model.check()?;
        Ok(model)
    }
}
