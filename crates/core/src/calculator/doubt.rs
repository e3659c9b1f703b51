//! The variance that a cohort's size leaves in the log-odds. For hazards, each cause's own is
//! carried over by the delta method.

use super::Calculator;
use crate::input::Input;
use crate::math::mean;
use crate::model::uncertainty::Uncertainty;

impl Calculator {
    /// The mean over some `completions` of `row`, which are end to end. `None` if the model does
    /// not record that doubt.
    pub(super) fn variance(&self, row: &[f64], completions: &[f64]) -> Option<f64> {
        let mut early = self.model().hazards().into_iter().flat_map(|hazards| {
            hazards.causes().map(|cause| hazards.at_horizon(&cause.early_variance))
        });
        let by_cause: Vec<_> =
            self.by_cause()?.map(|own| (own.given(row), early.next().unwrap_or(0.0))).collect();
        let variance = |completed: &[f64]| {
            let variances =
                by_cause.iter().map(|(errors, early)| errors.variance(completed) + early);
            self.carried_over(completed, variances)
        };
        Some(mean(completions.chunks_exact(row.len()).map(variance)))
    }

    /// Of one input's effect at `value`.
    pub(crate) fn shape_variance(&self, input: usize, value: f64) -> Option<f64> {
        let typical: Vec<f64> = self.model().inputs.iter().map(Input::typical).collect();
        let variances = self.by_cause()?.map(|own| own.shape_variance(input, value));
        Some(self.carried_over(&typical, variances))
    }

    fn by_cause(&self) -> Option<impl Iterator<Item = &Uncertainty>> {
        let uncertainty = self.model().uncertainty.as_ref()?;
        Some([uncertainty].into_iter().chain(uncertainty.competing.as_deref()))
    }

    fn carried_over(&self, row: &[f64], by_cause: impl Iterator<Item = f64>) -> f64 {
        let slopes =
            self.model().hazards().map_or([1.0, 0.0], |hazards| hazards.sensitivities(row));
        by_cause.zip(slopes).map(|(variance, slope)| slope * slope * variance).sum()
    }
}
