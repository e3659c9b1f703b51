//! Completes imported predictors from their training table.

use ndarray::Array2;
use riskglass_core::math::{mean, sigmoid, sorted};
use riskglass_core::{Card, Combine, Input, MIN_PATIENTS, Model, Platt, Predictor};
use riskglass_learn::platt::{self, Scored};
use riskglass_stats::{Prediction, performance};
use riskglass_table::{Events, RowReader, Table};

use crate::assemble::Parts;
use crate::cohort::known_outcomes;
use crate::prepare::describe;
use crate::{MIN_EVENTS, StudyError, prevalence, require_events};

/// Each member keeps its own risks. With `outcomes`, a maximum of several is calibrated.
/// Returns the model and any warnings.
pub fn adopt(
    mut inputs: Vec<Input>,
    members: Vec<Predictor>,
    combine: Combine,
    table: &Table,
    outcomes: Option<Events>,
) -> Result<(Model, Vec<String>), StudyError> {
    let rows = RowReader::new(table, &inputs, &[])?.read_all()?;
    for (index, input) in inputs.iter_mut().enumerate() {
        let present = sorted(rows.iter().map(|row| row[index]));
        if present.len() < MIN_PATIENTS {
            return Err(StudyError::TooFewValues(input.name.clone()));
        }
        let typical = describe(input, &present);
        // Where the model was trained on blanks, it has its own route for them.
        input.fill = (present.len() == rows.len()).then_some(typical);
    }
    let mut parts = Parts { inputs, members, combine, calibrator: None };
    let scores: Vec<f64> = rows.iter().map(Vec::as_slice).map(parts.scorer()?).collect();

    let mut card = Card { patients: rows.len(), ..Card::default() };
    card.about.title =
        outcomes.as_ref().map_or("Imported model", |outcomes| &outcomes.column).into();
    let mut threshold = mean(scores.iter().map(|&score| sigmoid(score)));
    let mut warnings = Vec::new();
    if let Some(outcomes) = outcomes {
        let (known, events, outcome) = known_outcomes(outcomes, &mut warnings);
        require_events(&events, MIN_EVENTS)?;
        let scored: Vec<Scored> = known
            .iter()
            .zip(&events)
            .map(|(&row, &event)| Scored { score: scores[row], event, weight: 1.0 })
            .collect();
        parts.calibrator =
            (combine == Combine::Max && parts.members.len() > 1).then(|| platt::fit(&scored));
        threshold = prevalence(&events);
        let calibration = parts.calibrator.unwrap_or(Platt::IDENTITY);
        let predictions: Vec<Prediction> = scored
            .iter()
            .map(|s| Prediction::new(calibration.risk(s.score), s.event, threshold))
            .collect();
        card.patients = known.len();
        card.outcome = Some(outcome);
        card.performance = Some(performance(
            "the training table itself (apparent performance)",
            false,
            &predictions,
            threshold,
        ));
    }
    let matrix =
        Array2::from_shape_fn((rows.len(), parts.inputs.len()), |(row, input)| rows[row][input]);
    Ok((parts.assemble(matrix.view(), threshold, card)?, warnings))
}
