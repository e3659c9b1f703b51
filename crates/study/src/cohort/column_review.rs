//! One column as a recipe reads it, with what the guards make of it, for Studio's Review step.

use riskglass_core::math::{quantile, sorted};
use riskglass_core::model::card::Unusable;
use riskglass_core::text::{counted, significant};
use riskglass_core::{Input, Kind};
use riskglass_table::{Coding, ColumnKind, Table};
use serde::{Deserialize, Serialize};

use super::candidates::read_input;
use super::guards::odd_values::likely_code;
use super::guards::unusable;
use super::profile::ColumnProfile;
use super::roles::Roles;
use crate::error::StudyError;
use crate::recipe::{InputNotes, Recipe};

const BARS: usize = 20;

/// A column with more levels than this is not listed by level.
pub const MAX_LISTED_LEVELS: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnReview {
    pub kind: ColumnKind,
    pub blanks: usize,
    /// Counts: a histogram of a number, or the commonest levels.
    pub bars: Vec<usize>,
    /// `18 to 102, median 65`.
    pub summary: String,
    /// Each level and its rows, whatever the kind. Empty past [`MAX_LISTED_LEVELS`].
    pub levels: Vec<(String, usize)>,
    /// As an outcome, the level that is plainly the event, if one is.
    pub evident_event: Vec<String>,
    /// Why the guards would leave it out.
    pub unusable: Option<Unusable>,
    /// A value that looks like a code for a blank.
    pub likely_code: Option<f64>,
    /// What stops it being read.
    pub problem: Option<String>,
}

/// What the recipe says of each column, and whether it vouches for it: all that a profile depends on.
pub fn notes_by_column(table: &Table, recipe: &Recipe) -> Vec<(InputNotes, bool)> {
    let mut all = vec![<(InputNotes, bool)>::default(); table.names().len()];
    for (name, notes) in &recipe.inputs {
        if let Ok(column) = table.find(name) {
            all[column].0 = notes.clone();
        }
    }
    for column in Roles::vouched_for(table, recipe) {
        all[column].1 = true;
    }
    all
}

/// Over the middle 99% of sorted values, with the rest in the end bars. Whole numbers get bars of a
/// whole width, so that none is taller for spanning more of them.
fn histogram(present: &[f64]) -> Vec<usize> {
    let is_whole = present.iter().all(|value| value.fract() == 0.0);
    let [low, high] = [0.005, 0.995].map(|share| quantile(present, share));
    let (low, width, bars) = if is_whole {
        let span = high.ceil() - low.floor() + 1.0;
        let width = (span / BARS as f64).ceil();
        (low.floor(), width, ((span / width).ceil() as usize).clamp(1, BARS))
    } else {
        (low, (high - low) / BARS as f64, BARS)
    };
    let mut counts = vec![0; bars];
    for value in present {
        counts[(((value - low) / width) as usize).min(bars - 1)] += 1;
    }
    counts
}

pub fn review_column(
    table: &Table,
    column: usize,
    notes: &InputNotes,
    is_vouched_for: bool,
) -> ColumnReview {
    let mut table = table.clone();
    notes.apply(&mut table, column);
    let kind = table.kind(column);
    let (input, values) = match read_input(&table, column, kind, notes, &mut Vec::new()) {
        Ok(read) => read,
        Err(error) => {
            return ColumnReview::of_levels(&table, column, kind).with_finding(Err(error));
        }
    };
    let present = sorted(values.iter().copied());
    let review = match &input.kind {
        Kind::Category(category) if kind == ColumnKind::Number => ColumnReview {
            summary: counted(category.levels.len(), "level"),
            ..ColumnReview::of_levels(&table, column, ColumnKind::Category)
        },
        Kind::Category(_) => ColumnReview::of_levels(&table, column, kind),
        // Levels are slow to work out for thousands of different numbers, and would not be listed.
        Kind::Number(_) if present.chunk_by(|a, b| a == b).count() > MAX_LISTED_LEVELS => {
            ColumnReview::new(&ColumnProfile::of_numbers(&values)).with_numbers(&input, &present)
        }
        Kind::Number(_) => ColumnReview {
            kind: ColumnKind::Number,
            blanks: values.len() - present.len(),
            ..ColumnReview::of_levels(&table, column, kind)
        }
        .with_numbers(&input, &present),
    };
    review.with_finding(unusable(&input, kind, &values, &present, is_vouched_for))
}

impl ColumnReview {
    fn new(profile: &ColumnProfile) -> Self {
        let levels = profile.levels();
        let mut bars: Vec<usize> = levels.iter().map(|&(_, rows)| rows).collect();
        bars.sort_unstable_by(|a, b| b.cmp(a));
        bars.truncate(BARS);
        let noun = if profile.kind == ColumnKind::Category { "level" } else { "different value" };
        Self {
            kind: profile.kind,
            blanks: profile.blanks,
            bars,
            summary: counted(levels.len(), noun),
            levels: if levels.len() <= MAX_LISTED_LEVELS { levels.to_vec() } else { Vec::new() },
            evident_event: Vec::new(),
            unusable: None,
            likely_code: None,
            problem: None,
        }
    }

    fn of_levels(table: &Table, column: usize, kind: ColumnKind) -> Self {
        let profile = ColumnProfile::of_levels(table, column, kind);
        let mut review = Self::new(&profile);
        if profile.levels().len() <= 2
            && let Ok(events) = table.events(&table.names()[column], &Coding::default())
        {
            review.evident_event = events.coding.positive;
        }
        review
    }

    /// `present` is the values that are not blank, sorted.
    fn with_numbers(mut self, input: &Input, present: &[f64]) -> Self {
        self.likely_code = likely_code(input, present).map(|(code, _)| code);
        if !present.is_empty() {
            let [low, median, high] =
                [0.0, 0.5, 1.0].map(|share| significant(quantile(present, share), 3));
            self.summary = format!("{low} to {high}, median {median}");
            self.bars = histogram(present);
        }
        self
    }

    fn with_finding(mut self, finding: Result<Option<Unusable>, StudyError>) -> Self {
        match finding {
            Ok(unusable) => self.unusable = unusable,
            Err(StudyError::Table(error)) => {
                self.problem = Some(format!(
                    "{error}. Mend the file, list it among the codes for missing, or untick the column"
                ));
            }
            Err(error) => self.problem = Some(error.to_string()),
        }
        self
    }
}
