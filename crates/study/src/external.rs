//! A finished model on another cohort: measured there, and recalibrated there.

use riskglass_core::card::{Performance, Recalibration};
use riskglass_core::input::Refusal;
use riskglass_core::number::{counted, grouped};
use riskglass_core::random::seeded;
use riskglass_core::{Calculator, Model};
use riskglass_learn::platt::Scored;
use riskglass_stats::{Prediction, performance};
use riskglass_table::{Events, Reading, RowReader, Table, TableError};
use serde::{Deserialize, Serialize};

use crate::crossfit::{Finishing, Tuning};
use crate::outcomes::{self, Outcomes};
use crate::validation::Validation;
use crate::{MIN_EVENTS, Recipe, StudyError, require_events};

/// The fewest of each class that give an interval.
const MIN_FOR_INTERVALS: usize = 2;
/// A recalibration on fewer of the rarer outcome is small (Vergouwe et al., J Clin Epidemiol 2005).
const ENOUGH_EVENTS: usize = 100;
const SMALL_RECALIBRATION: &str = "Recalibrated on a small cohort";

/// A model's uncalibrated scores for the rows whose outcome is known.
pub struct External<'a> {
    model: &'a Model,
    scored: Vec<Scored>,
    /// Those who were censored included.
    patients: usize,
    /// How they were weighted, to follow a method.
    weighting: String,
    warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observed {
    pub patients: usize,
    pub events: usize,
    pub performance: Performance,
    pub warnings: Vec<String>,
}

/// The events in a table's `column`. With no `positive` levels, they are as in training.
pub fn outcomes_for(
    model: &Model,
    table: &Table,
    column: &str,
    positive: &[String],
) -> Result<Events, TableError> {
    let Some(trained) = &model.card.outcome else { return table.events(column, positive) };
    let mut table = table.clone();
    table.set_missing(table.find(column)?, &trained.missing);
    if positive.is_empty() {
        table.events_like(column, &trained.positive)
    } else {
        table.events(column, positive)
    }
}

impl<'a> External<'a> {
    /// As in training, an impossible value counts as a blank. Any other refusal stops the run.
    /// A model with a horizon needs follow-up times: in the `time` columns, or else in its own.
    pub fn new(
        calculator: &'a Calculator,
        reader: &RowReader,
        outcomes: Events,
        time: &[String],
    ) -> Result<Self, StudyError> {
        let table = reader.table();
        let timing =
            calculator.model().card.outcome.as_ref().and_then(|outcome| outcome.timing.as_ref());
        if timing.is_none() && !time.is_empty() {
            return Err(StudyError::Recipe(
                "the model has no horizon, so it has no use for a time".into(),
            ));
        }
        let timing =
            timing.map(|own| (if time.is_empty() { &own.columns[..] } else { time }, own.horizon));
        let (rows, outcomes, mut warnings) = Outcomes::where_known(table, outcomes, timing)?;
        outcomes.require(MIN_FOR_INTERVALS)?;

        let (mut known, mut impossible, mut qualified) = (Vec::new(), Vec::new(), Vec::new());
        let patients = rows.iter().zip(&outcomes.events).zip(&outcomes.weights);
        for ((&index, &event), &weight) in patients.filter(|(_, weight)| **weight > 0.0) {
            let row = reader.read(index);
            for note in row.notes {
                let placed = table.error_at(index, note.column, &note.reading);
                match note.reading {
                    Reading::Refused(Refusal::Impossible { .. }) => impossible.push(placed),
                    Reading::Refused(_) => return Err(placed.into()),
                    Reading::Qualified(_) => qualified.push(placed),
                }
            }
            known.push((row.values, event, weight));
        }
        let scores = calculator.scores(known.iter().map(|(values, ..)| &values[..]));
        let scored = known
            .iter()
            .zip(scores)
            .map(|(&(_, event, weight), score)| Scored { score, event, weight })
            .collect();
        for (cells, what) in [(impossible, "taken as blank"), (qualified, "scored with a caution")]
        {
            warnings.extend(cells.first().map(|first| {
                format!("{} {what}; the first is {first}", counted(cells.len(), "value"))
            }));
        }
        let weighting = outcomes::weighting(&outcomes.outcome, &outcomes.weights);
        Ok(Self { model: calculator.model(), scored, patients: rows.len(), weighting, warnings })
    }

    pub fn observe(&self) -> Observed {
        let tuning = Tuning::platt(self.model.calibration(), self.model.threshold);
        let predictions: Vec<Prediction> =
            self.scored.iter().map(|&scored| tuning.predict(scored)).collect();
        Observed {
            patients: self.patients,
            events: self.scored.iter().filter(|it| it.event).count(),
            performance: performance(
                &format!("another cohort{}", self.weighting),
                true,
                &predictions,
                tuning.threshold,
            ),
            warnings: self.warnings.clone(),
        }
    }

    /// The model with a calibrator and a threshold fitted to this cohort, which `source` names.
    /// Its performance is that of each patient under those fitted without them.
    pub fn recalibrate(&self, source: &str) -> Result<Model, StudyError> {
        let outcomes: Vec<bool> = self.scored.iter().map(|it| it.event).collect();
        require_events(&outcomes, MIN_EVENTS)?;
        let recipe = self.model.card.recipe.as_deref().map(Recipe::from_toml).transpose()?;
        let recipe = &recipe.unwrap_or_default();
        let (validation, mut predictions) = (Validation::default(), Vec::new());
        for held in validation.held_out(&outcomes, &mut seeded(0, 0)) {
            let side = |is_held: bool| {
                self.scored
                    .iter()
                    .zip(&held)
                    .filter(move |(_, held)| **held == is_held)
                    .map(|(&scored, _)| scored)
            };
            let tuning = Finishing::of_recalibration(recipe).fit(&side(false).collect::<Vec<_>>());
            predictions.extend(side(true).map(|scored| tuning.predict(scored)));
        }
        let Tuning { calibrator, threshold, .. } =
            Finishing::of_recalibration(recipe).fit(&self.scored);
        let Observed { patients, events, performance: before, .. } = self.observe();

        let mut model = Model { calibrator: Some(calibrator), threshold, ..self.model.clone() };
        if let Some(uncertainty) = &mut model.uncertainty {
            // The new slope and intercept each add, on average, one over the cohort's information.
            let information = |it: &Scored| {
                it.weight * calibrator.risk(it.score) * (1.0 - calibrator.risk(it.score))
            };
            uncertainty.extra_variance += 2.0 / self.scored.iter().map(information).sum::<f64>();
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
            before: before.measures,
            replaced: replaced.map(|old| (old.method, old.measures)),
        });
        let rarer = events.min(outcomes.len() - events);
        card.cautions.retain(|caution| !caution.starts_with(SMALL_RECALIBRATION));
        card.cautions.extend((rarer < ENOUGH_EVENTS).then(|| format!("{SMALL_RECALIBRATION}: {rarer} patients with the rarer outcome. Its risks may be far off.")));
        model.check()?;
        Ok(model)
    }
}
