//! The variance that a cohort's size leaves in the log-odds. For hazards, each cause's own is
//! carried over by the delta method.

use super::Calculator;
use crate::input::Input;
use crate::model::uncertainty::Uncertainty;
use crate::predictor::hazards::Cause;

impl Calculator {
    /// For a row with no blank. `None` if the model does not record that doubt.
    pub(super) fn variance(&self, row: &[f64]) -> Option<f64> {
        let hazards = self.model().hazards();
        self.carried_over(row, |uncertainty, cause| {
            let early = hazards
                .zip(cause)
                .map_or(0.0, |(hazards, cause)| hazards.at_horizon(&cause.early_variance));
            uncertainty.variance(row) + early
        })
    }

    /// Of one input's effect at `value`.
    pub(crate) fn shape_variance(&self, input: usize, value: f64) -> Option<f64> {
        let typical: Vec<f64> = self.model().inputs.iter().map(Input::typical).collect();
        self.carried_over(&typical, |uncertainty, _| uncertainty.shape_variance(input, value))
    }

    fn carried_over(
        &self,
        row: &[f64],
        variance: impl Fn(&Uncertainty, Option<&Cause>) -> f64,
    ) -> Option<f64> {
        let uncertainty = self.model().uncertainty.as_ref()?;
        let Some(hazards) = self.model().hazards() else {
            return Some(variance(uncertainty, None));
        };
        let by_cause = [uncertainty].into_iter().chain(uncertainty.competing.as_deref());
        let parts = by_cause.zip(hazards.causes()).zip(hazards.sensitivities(row));
        Some(parts.map(|((own, cause), slope)| slope * slope * variance(own, Some(cause))).sum())
    }
}
