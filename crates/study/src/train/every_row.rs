//! What the smooth start learns from: every row of each training patient. The rows of one patient
//! share that patient's weight.

use ndarray::{Array2, Axis, concatenate};
use riskglass_learn::smooth::Outcomes;
use riskglass_stats::survival::{Ending, censoring_weights};

use super::prepared_inputs::PreparedInputs;
use super::training_set::TrainingSet;
use crate::cohort::Cohort;

/// The rows that stand for the training patients come first, and then their further ones.
pub(crate) struct EveryRow {
    /// Into the cohort's further rows.
    further: Vec<usize>,
    pub outcomes: Outcomes,
}

impl EveryRow {
    /// The patients at `left_out`, which are positions in `training`, have no weight. With a `cause`,
    /// the outcomes are for its hazard.
    pub fn new(
        cohort: &Cohort,
        training: &TrainingSet,
        left_out: &[usize],
        cause: Option<Ending>,
    ) -> Self {
        let mut times = vec![0.0; cohort.events.len()];
        for (&patient, &drawn) in training.rows.iter().zip(&training.draws) {
            times[patient] = f64::from(drawn);
        }
        let all = &cohort.further;
        let further: Vec<usize> =
            (0..all.patients.len()).filter(|&row| times[all.patients[row]] > 0.0).collect();
        for &position in left_out {
            times[training.rows[position]] = 0.0;
        }

        let patients = joined(&training.rows, |patient| patient, &further, |row| all.patients[row]);
        let events = joined(
            &training.rows,
            |patient| cohort.events[patient],
            &further,
            |row| all.events[row],
        );
        let follow_up = cohort.follow_up.as_ref().zip(all.follow_up.as_ref()).map_or_default(
            |(own, others)| {
                joined(&training.rows, |patient| own[patient], &further, |row| others[row])
            },
        );
        let mut weights = match (&cohort.outcome.timing, cause) {
            (Some(timing), None) => censoring_weights(&follow_up, timing.horizon),
            _ => vec![1.0; patients.len()],
        };
        let mut row_counts = vec![0.0; cohort.events.len()];
        for &patient in &patients {
            row_counts[patient] += 1.0;
        }
        for (weight, &patient) in weights.iter_mut().zip(&patients) {
            *weight *= times[patient] / row_counts[patient];
        }
        let outcomes = match cause {
            Some(cause) => Outcomes::in_time(&follow_up, cause, weights, patients),
            None => Outcomes::new(&events, weights, patients),
        };
        Self { further, outcomes }
    }

    pub fn has_further_rows(&self) -> bool {
        !self.further.is_empty()
    }

    /// The values of `inputs`, with their blanks.
    pub fn rows(
        &self,
        cohort: &Cohort,
        training: &TrainingSet,
        inputs: &PreparedInputs,
    ) -> Array2<f64> {
        let further = inputs.recoded(&cohort.further.rows, &self.further);
        concatenate![Axis(0), inputs.rows(cohort, &training.rows), further]
    }
}

fn joined<T>(
    patients: &[usize],
    own: impl Fn(usize) -> T,
    further: &[usize],
    other: impl Fn(usize) -> T,
) -> Vec<T> {
    patients
        .iter()
        .map(|&patient| own(patient))
        .chain(further.iter().map(|&row| other(row)))
        .collect()
}
