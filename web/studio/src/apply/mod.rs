//! The last step: the open model on another table, to score it, or to validate and recalibrate there.

mod mapping;
mod results;
mod score;
mod validate;

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::text::{counted, sentence};
use riskglass_studio_worker::Task;
use riskglass_studio_worker::applying::{MatchInputs, OutcomeLevels, OutlineOther};
use riskglass_studio_worker::tables::{Outline, Purpose};
use riskglass_studio_worker::validating::{ChosenRival, Validate};
use riskglass_study::apply::matching::Matched;
use riskglass_study::apply::scoring::ScoreColumns;
use riskglass_study::{StatedOutcome, ValidationPlan};
use riskglass_table::{Coding, Mapping};
use riskglass_ui::{group, page_title, paragraph};

use crate::answered::Answered;
use crate::app::Step;
use crate::parts::{TABLE_KINDS, afresh, describe, drop_zone, notes_list, reading, with_model};
use crate::state::{OpenedModel, Sheet, Studio, studio};

#[derive(Clone, Copy)]
pub struct Applying {
    pub table: RwSignal<Option<Arc<Sheet>>>,
    /// Of the table as the model reads it.
    outline: Answered<Outline>,
    mapping: RwSignal<Mapping>,
    matched: Answered<Vec<Matched>>,
    wanted: RwSignal<ScoreColumns>,
    /// All but the coding.
    stated: RwSignal<StatedOutcome>,
    /// `None` until the user changes that of training.
    coding: RwSignal<Option<Coding>>,
    /// The outcome's levels with their rows, and their coding as in training.
    levels: Answered<(Vec<(String, usize)>, Coding)>,
    plan: RwSignal<ValidationPlan>,
    rival: RwSignal<Option<ChosenRival>>,
    observed: Answered<<Validate as Task>::Answer>,
    /// The cohort's short name.
    source: RwSignal<String>,
}

impl Applying {
    pub fn new() -> Self {
        Self {
            table: RwSignal::new(None),
            mapping: RwSignal::default(),
            matched: Answered::new(),
            wanted: RwSignal::new(ScoreColumns { range: true, explanation: true }),
            stated: RwSignal::default(),
            coding: RwSignal::new(None),
            outline: Answered::new(),
            levels: Answered::new(),
            plan: RwSignal::default(),
            rival: RwSignal::new(None),
            observed: Answered::new(),
            source: RwSignal::default(),
        }
    }

    pub fn follow(self, studio: Studio) {
        let both_open = move || {
            studio
                .model
                .read()
                .as_ref()
                .and(self.table.read().as_ref().filter(|sheet| sheet.outline.is_ok()).map(drop))
        };
        self.matched.follow(studio, move || both_open().map(|()| MatchInputs(self.mapping.get())));
        self.outline.follow(studio, move || both_open().map(|()| OutlineOther));
        self.levels.follow(studio, move || {
            let StatedOutcome { column, missing, .. } = self.stated.get();
            both_open().filter(|()| !column.is_empty()).map(|()| OutcomeLevels(column, missing))
        });
        self.observed.follow(studio, move || both_open().and(self.validation()));
    }

    /// A mended file keeps what was said of it. Returns whether there was anything.
    pub fn open(self, sheet: Arc<Sheet>) -> bool {
        let is_mended = self.table.get_untracked().is_some_and(|earlier| {
            match (&earlier.outline, &sheet.outline) {
                (Ok(before), Ok(now)) => {
                    before.columns == now.columns
                        && (earlier.file.name == sheet.file.name || before.rows == now.rows)
                }
                _ => false,
            }
        });
        if is_mended {
            self.forget_answers()
        } else {
            self.start_over()
        }
        // Its outcome may be coded otherwise now.
        self.coding.set(None);
        self.table.set(Some(sheet));
        *self.mapping.read_untracked() != Mapping::default()
    }

    /// The mapping outlasts a change of model only if the inputs are the same, as after recalibration.
    pub fn suit(self, model: &OpenedModel, earlier: Option<&OpenedModel>) {
        if earlier.is_none_or(|earlier| earlier.summary.inputs != model.summary.inputs) {
            self.start_over();
        }
        self.observed.forget();
    }

    fn start_over(self) {
        self.mapping.set(Mapping::default());
        self.stated.set(StatedOutcome::default());
        self.plan.set(ValidationPlan::default());
        self.rival.set(None);
        self.source.set(String::new());
        self.coding.set(None);
        self.forget_answers();
    }

    fn forget_answers(self) {
        self.outline.forget();
        self.matched.forget();
        self.levels.forget();
        self.observed.forget();
    }

    /// Whether every input has its column, or is knowingly blank.
    fn is_mapped(self) -> bool {
        !self.matched.is_awaited()
            && self.matched.with(|all| all.iter().all(|input| input.obstacle.is_none()))
                == Some(true)
    }

    fn coding(self) -> Coding {
        self.coding
            .get()
            .or_else(|| self.levels.with(|(_, as_trained)| as_trained.clone()))
            .unwrap_or_default()
    }

    fn validation(self) -> Option<Validate> {
        let stated = StatedOutcome { coding: self.coding(), ..self.stated.get() };
        (self.is_mapped()
            && !self.levels.is_awaited()
            && !stated.column.is_empty()
            && !stated.coding.positive.is_empty())
        .then(|| Validate {
            mapping: self.mapping.get(),
            stated,
            plan: self.plan.get(),
            rival: self.rival.get(),
        })
    }
}

pub fn page() -> AnyView {
    with_model(Step::Use, body)
}

fn body(model: Arc<OpenedModel>) -> AnyView {
    let (applying, title) = (studio().applying, format!("Use: {}", model.summary.card.heading()));
    let purpose = "Score a whole spreadsheet, or validate the model on another cohort and recalibrate it there.";
    let content = afresh(move || {
        let table = applying.table.get();
        let prompt = table.as_deref().map_or("Drop a spreadsheet here".into(), describe);
        let kinds = if table.is_some() { "Drop another to replace it." } else { TABLE_KINDS };
        let mut parts = vec![drop_zone(&prompt, kinds, Purpose::Apply)];
        if let Some(sheet) = table {
            parts.push(untrack(|| reading(&sheet)));
        }
        Some(parts.into_any())
    });
    let outline = Memo::new(move |_| applying.outline.with(Clone::clone));
    let problem = Memo::new(move |_| applying.outline.problem());
    let uses = afresh(move || {
        if let Some(problem) = problem.get() {
            return Some(paragraph("card problem", sentence(&problem)));
        }
        let outline = outline.get()?;
        untrack(|| Some(uses(&model, &*applying.table.get()?, &outline)))
    });
    (page_title(&title, purpose.into(), ()), group("stack applying", vec![content, uses]))
        .into_any()
}

fn uses(model: &Arc<OpenedModel>, sheet: &Sheet, outline: &Outline) -> AnyView {
    let is_summarised = sheet.outline.as_ref().is_ok_and(|file| file.columns != outline.columns);
    let summary = is_summarised.then(|| {
        let words = format!(
            "It is read as the model’s own table was, for {}.",
            counted(outline.rows, "patient")
        );
        group(
            "card stack",
            [paragraph("", words)].into_iter().chain(notes_list(&outline.warnings)).collect(),
        )
    });
    let side = group(
        "stack",
        vec![score::offer(model.clone(), &sheet.file.name), validate::choices(model, outline)],
    );
    let matching = group("review reversed", vec![mapping::form(model, &outline.columns), side]);
    (summary, matching, results::section(model.clone(), &outline.columns)).into_any()
}
