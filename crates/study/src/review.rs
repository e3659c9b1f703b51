//! What a recipe makes of a table, column by column, for its author to look over before training.

use riskglass_core::card::{Evidence, Unusable};
use riskglass_core::math::{descending, quantile, sorted};
use riskglass_core::number::{counted, significant};
use riskglass_core::{Input, Kind};
use riskglass_table::{Coding, ColumnKind, Table, TableError};
use serde::{Deserialize, Serialize};

use crate::candidates::{likely_code, read_input, unusable};
use crate::patients::repeating_id;
use crate::recipe::{Columns, InputNotes, Outcome};
use crate::roles::Roles;
use crate::{Cohort, Leak, Recipe, StudyError};

const BARS: usize = 20;
/// A column with more levels than this is not listed by level.
pub const MAX_LISTED_LEVELS: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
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

/// What training would start from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub candidates: usize,
    /// The patients with the event, and all those that are left.
    pub tally: [usize; 2],
    pub size: String,
    /// The patients needed, against those had.
    pub evidence: Evidence,
    pub caution: Option<String>,
    pub warnings: Vec<String>,
    /// Training is refused until there are none.
    pub leaks: Vec<Leak>,
}

pub fn check(table: &Table, recipe: &Recipe) -> Result<Checked, StudyError> {
    let (cohort, leaks) = Cohort::with_leaks(table, recipe)?;

    Ok(Checked {
        candidates: cohort.inputs.len(),
        tally: [cohort.outcome.events, cohort.events.len()],
        size: cohort.size_summary(),
        evidence: cohort.evidence(),
        caution: cohort.caution(),
        warnings: cohort.warnings(),
        leaks,
    })
}

/// The recipe with each column named exactly as the table names it.
pub fn respelled(mut recipe: Recipe, table: &Table) -> Result<Recipe, TableError> {
    let respell = |name: &String| table.find(name).map(|column| table.names()[column].clone());
    let Columns { include, exclude, allow, force, patient, not_patient, .. } = &mut recipe.columns;
    let outcome = Some(&mut recipe.outcome.column).filter(|name| !name.is_empty());
    for name in [include, exclude, allow, force, not_patient, &mut recipe.outcome.time]
        .into_iter()
        .flatten()
        .chain(patient)
        .chain(outcome)
    {
        *name = respell(name)?;
    }
    let inputs = recipe
        .inputs
        .into_iter()
        .map(|(name, notes)| Ok::<_, TableError>((respell(&name)?, notes)));
    Ok(Recipe { inputs: inputs.collect::<Result<_, _>>()?, ..recipe })
}

/// Takes from a recipe what it says of columns that `table` lacks, and returns their names.
pub fn drop_absent(recipe: &mut Recipe, table: &Table) -> Vec<String> {
    let mut dropped = Vec::new();
    let mut keeps = |name: &String| {
        let is_present = table.find(name).is_ok();
        if !is_present && !name.is_empty() && !dropped.contains(name) {
            dropped.push(name.clone());
        }
        is_present
    };
    let Columns { include, exclude, allow, force, patient, not_patient, subgroups } =
        &mut recipe.columns;
    for names in [include, exclude, allow, force, not_patient].into_iter().chain(subgroups) {
        names.retain(&mut keeps);
    }
    patient.take_if(|name| !keeps(name));
    recipe.inputs.retain(|name, _| keeps(name));
    for example in &mut recipe.examples {
        example.values.retain(|name, _| keeps(name));
    }
    if !(keeps(&recipe.outcome.column) && recipe.outcome.time.iter().all(&mut keeps)) {
        recipe.outcome = Outcome::default();
    }
    dropped
}

/// The columns that seem to name patients who have several rows, in the order to ask about them.
pub fn repeating_ids(table: &Table) -> Vec<String> {
    let mut found = Vec::new();
    while let Some(column) = repeating_id(table, &found) {
        found.push(column);
    }
    found.into_iter().map(|column| table.names()[column].clone()).collect()
}

/// What the recipe says of each column, and whether it vouches for it: all that a profile depends on.
pub fn notes_by_column(table: &Table, recipe: &Recipe) -> Vec<(InputNotes, bool)> {
    let mut all = vec![<(InputNotes, bool)>::default(); table.names().len()];
    for (name, notes) in &recipe.inputs {
        table.find(name).into_iter().for_each(|column| all[column].0 = notes.clone());
    }
    Roles::vouched_for(table, recipe).into_iter().for_each(|column| all[column].1 = true);
    all
}

pub fn profile(table: &Table, column: usize, notes: &InputNotes, is_vouched_for: bool) -> Profile {
    let mut table = table.clone();
    notes.apply(&mut table, column);

    let kind = table.kind(column);
    let read = read_input(&table, column, kind, notes, &mut Vec::new())
        .map(|(input, values)| (sorted(values.iter().copied()), input, values));
    // Levels are slow to work out for thousands of different numbers, and would not be listed.
    let is_measurement = read.as_ref().is_ok_and(|(present, input, _)| {
        input.as_number().is_some() && present.chunk_by(|a, b| a == b).count() > MAX_LISTED_LEVELS
    });
    let mut profile = Profile {
        kind,
        blanks: match &read {
            Ok((present, _, values)) => values.len() - present.len(),
            Err(_) => table.blank_count(column),
        },
        bars: Vec::new(),
        summary: String::new(),
        levels: Vec::new(),
        evident_event: Vec::new(),
        unusable: None,
        likely_code: None,
        problem: None,
    };
    if !is_measurement {
        profile.count_levels(&table, column);
    }
    let read = read.and_then(|(present, input, values)| {
        profile.describe(&input, &present);
        unusable(&input, kind, &values, &present, is_vouched_for)
    });
    (profile.unusable, profile.problem) = match read {
        Ok(unusable) => (unusable, None),
        Err(StudyError::Table(error)) => (
            None,
            Some(format!(
                "{error}. Mend the file, list it among the codes for missing, or untick the column"
            )),
        ),
        Err(error) => (None, Some(error.to_string())),
    };
    profile
}

impl Profile {
    fn count_levels(&mut self, table: &Table, column: usize) {
        let levels = table.levels(column);
        let counts = levels.counts();
        let order = descending(&counts.iter().map(|&count| count as f64).collect::<Vec<_>>());
        self.bars = order.into_iter().take(BARS).map(|level| counts[level]).collect();
        let noun = if self.kind == ColumnKind::Category { "level" } else { "different value" };
        self.summary = counted(counts.len(), noun);
        if counts.len() <= 2 {
            let events = table.events(&table.names()[column], &Coding::default());
            self.evident_event = events.map(|events| events.coding.positive).unwrap_or_default();
        }
        if counts.len() <= MAX_LISTED_LEVELS {
            self.levels = levels.names.into_iter().zip(counts).collect();
        }
    }

    /// `present` is the values that are not blank, sorted.
    fn describe(&mut self, input: &Input, present: &[f64]) {
        if let Kind::Category(category) = &input.kind {
            if self.kind == ColumnKind::Number {
                (self.kind, self.summary) =
                    (ColumnKind::Category, counted(category.levels.len(), "level"));
            }
            return;
        }
        self.kind = ColumnKind::Number;
        self.likely_code = likely_code(input, present).map(|(code, _)| code);
        if !present.is_empty() {
            let [low, median, high] =
                [0.0, 0.5, 1.0].map(|share| significant(quantile(present, share), 3));
            (self.summary, self.bars) =
                (format!("{low} to {high}, median {median}"), histogram(present));
        }
    }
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
