//! One column as a recipe reads it, with what the guards make of it, for Studio's Review step.

use riskglass_core::math::{quantile, sorted};
use riskglass_core::model::card::Unusable;
use riskglass_core::text::{counted, significant};
use riskglass_table::{Coding, ColumnKind, Table};
use serde::{Deserialize, Serialize};

use super::candidates::read_input;
use super::guards::unusable;
use super::odd_cells::OddCell;
use super::profile::{ColumnProfile, Contents};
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
    /// How many cells cannot be read. The commonest are among `odd_cells`.
    pub unreadable: usize,
    pub odd_cells: Vec<OddCell>,
    /// What else stops it being read.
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

// Not inlined: a browser can put its optimised code to use only at the next call.
#[inline(never)]
pub fn review_column(
    table: &Table,
    column: usize,
    notes: &InputNotes,
    is_vouched_for: bool,
) -> ColumnReview {
    let mut table = table.clone();
    let applied = notes.apply(&mut table, column);
    let profile = ColumnProfile::of(&table, column, notes);
    let mut review = ColumnReview {
        kind: profile.kind,
        blanks: profile.blanks - profile.unreadable,
        bars: Vec::new(),
        summary: String::new(),
        levels: Vec::new(),
        evident_event: Vec::new(),
        unusable: None,
        unreadable: profile.unreadable,
        odd_cells: profile.odd_cells.clone(),
        problem: applied.err().map(|error| error.to_string()),
    };
    let present = match profile.kind {
        ColumnKind::Number => sorted(table.readable_numbers(column).0),
        _ => Vec::new(),
    };
    // Levels are slow to work out for thousands of different numbers, and would not be listed.
    if profile.kind == ColumnKind::Category {
        review.list_levels(&table, column, profile.levels());
    } else if present.chunk_by(|a, b| a == b).nth(MAX_LISTED_LEVELS).is_none() {
        review.list_levels(&table, column, ColumnProfile::of_levels(&table, column).levels());
    }
    if let Contents::Dates { first, last } = &profile.contents {
        review.summary = format!("{first} to {last}");
    }
    if !present.is_empty() {
        let [low, median, high] =
            [0.0, 0.5, 1.0].map(|share| significant(quantile(&present, share), 3));
        review.summary = format!("{low} to {high}, median {median}");
        review.bars = histogram(&present);
    }
    if profile.kind != ColumnKind::Number || profile.unreadable == 0 {
        match guard_finding(&table, column, notes, is_vouched_for) {
            Ok(unusable) => review.unusable = unusable,
            Err(error) => review.problem = Some(error.to_string()),
        }
    }
    review
}

/// What the guards make of the column as an input.
fn guard_finding(
    table: &Table,
    column: usize,
    notes: &InputNotes,
    is_vouched_for: bool,
) -> Result<Option<Unusable>, StudyError> {
    let kind = table.kind(column);
    let (input, values) = read_input(table, column, kind, notes, &mut Vec::new())?;
    unusable(&input, kind, &values, is_vouched_for)
}

impl ColumnReview {
    fn list_levels(&mut self, table: &Table, column: usize, levels: &[(String, usize)]) {
        self.bars = levels.iter().map(|&(_, rows)| rows).collect();
        self.bars.sort_unstable_by(|a, b| b.cmp(a));
        self.bars.truncate(BARS);
        let noun = if self.kind == ColumnKind::Category { "level" } else { "different value" };
        self.summary = counted(levels.len(), noun);
        if levels.len() <= MAX_LISTED_LEVELS {
            self.levels = levels.into();
        }
        if levels.len() <= 2
            && let Ok(events) = table.events(&table.names()[column], &Coding::default())
        {
            self.evident_event = events.coding.positive;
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
    let bar = |value: f64| (((value - low) / width) as usize).min(bars - 1);
    let up_to = |last: usize| present.partition_point(|&value| bar(value) <= last);
    (0..bars).map(|it| up_to(it) - it.checked_sub(1).map_or(0, up_to)).collect()
}
