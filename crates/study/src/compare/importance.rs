//! Permutation importance, or VIMP (Breiman, Machine Learning 2001): how far the held-out AUC
//! falls when one input is shuffled among the patients.

use ndarray::{Array2, Axis};
use riskglass_core::math::random::{Rng, SliceRandom, shuffled_classes};
use riskglass_core::{Combine, Ensemble, Predictor};

use crate::evaluate::held_out::auc_of;

/// Patients of each outcome that are scored. The AUC does not depend on their ratio.
const MAX_PER_CLASS: usize = 150;

/// One per column of `rows`. `outcomes` has each row's event and weight.
pub(super) fn by_permutation(
    predictor: &Predictor,
    rows: &Array2<f64>,
    outcomes: &[(bool, f64)],
    mut rng: Rng,
) -> Vec<f64> {
    let events: Vec<bool> = outcomes.iter().map(|&(event, _)| event).collect();
    let classes = shuffled_classes(&events, &mut rng);
    let sample: Vec<usize> =
        classes.iter().flat_map(|rows| rows.iter().take(MAX_PER_CLASS)).copied().collect();
    let ensemble = Ensemble::new(std::slice::from_ref(predictor), Combine::Mean);
    let auc = |values: &Array2<f64>| {
        auc_of(&ensemble.scores(values.view()), sample.iter().map(|&row| outcomes[row]))
    };

    let mut values = rows.select(Axis(0), &sample).as_standard_layout().into_owned();
    // Donors come from every held-out row, so that the values keep the cohort's own mix.
    let (intact, mut donors): (_, Vec<usize>) = (auc(&values), (0..events.len()).collect());
    let fall = |input: usize| {
        donors.shuffle(&mut rng);
        let given = rows.column(input);
        values.column_mut(input).assign(&given.select(Axis(0), &donors[..sample.len()]));
        let shuffled = auc(&values);
        values.column_mut(input).assign(&given.select(Axis(0), &sample));
        intact - shuffled
    };
    (0..rows.ncols()).map(fall).collect()
}
