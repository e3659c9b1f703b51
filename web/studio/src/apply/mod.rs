//! The last step: the open model on another table, to score it, or to validate and recalibrate there.

mod mapping;
mod score;
mod validate;

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_studio_worker::applying::{MatchInputs, Matched, OutcomeLevels, Validate};
use riskglass_studio_worker::tables::Purpose;
use riskglass_study::Observed;
use riskglass_study::scoring::Wanted;
use riskglass_table::Mapping;
use riskglass_ui::{group, page_title};

use crate::answered::Answered;
use crate::app::Step;
use crate::parts::{afresh, describe, drop_zone, reading, with_model};
use crate::state::{OpenedModel, Sheet, Studio, studio};

#[derive(Clone, Copy)]
pub struct Applying {
    table: RwSignal<Option<Arc<Sheet>>>,
    mapping: RwSignal<Mapping>,
    matched: Answered<Vec<Matched>>,
    wanted: RwSignal<Wanted>,
    outcome: RwSignal<Option<String>>,
    /// For a model with a horizon. `None` is as in training.
    time: RwSignal<Option<String>>,
    levels: Answered<Vec<(String, usize, bool)>>,
    /// `None` until the user ticks a level, which leaves the event as in training.
    ticked: RwSignal<Option<Vec<String>>>,
    observed: Answered<Observed>,
    /// The cohort's short name.
    source: RwSignal<String>,
}

impl Applying {
    pub fn new() -> Self {
        Self {
            table: RwSignal::new(None),
            mapping: RwSignal::default(),
            matched: Answered::new(),
            wanted: RwSignal::new(Wanted { range: true, explanation: true }),
            outcome: RwSignal::new(None),
            time: RwSignal::new(None),
            levels: Answered::new(),
            ticked: RwSignal::new(None),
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
        self.levels.follow(studio, move || both_open().and(self.outcome.get()).map(OutcomeLevels));
        self.observed.follow(studio, move || both_open().and(self.validation()));
    }

    pub fn open(self, sheet: Arc<Sheet>) {
        self.start_over();
        self.table.set(Some(sheet));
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
        self.outcome.set(None);
        self.time.set(None);
        self.ticked.set(None);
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

    fn events(self) -> Vec<String> {
        let as_trained = || {
            self.levels.with(|levels| {
                levels
                    .iter()
                    .filter(|(.., is_event)| *is_event)
                    .map(|(level, ..)| level.clone())
                    .collect()
            })
        };
        self.ticked.get().or_else(as_trained).unwrap_or_default()
    }

    fn validation(self) -> Option<Validate> {
        let (outcome, positive) = (self.outcome.get()?, self.events());
        (self.is_mapped() && !positive.is_empty()).then(|| Validate {
            mapping: self.mapping.get(),
            outcome,
            positive,
            time: self.time.get(),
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
        let kinds = if table.is_some() {
            "Drop another to replace it."
        } else {
            "CSV, TSV, XLSX, XLS or ODS, with a row per patient."
        };
        let mut parts = vec![drop_zone(&prompt, kinds, Purpose::Apply)];
        if let Some(sheet) = table {
            untrack(|| {
                parts.push(reading(&sheet, Purpose::Apply));
                if let Ok(outline) = &sheet.outline {
                    let side = group(
                        "stack",
                        vec![
                            score::offer(model.clone(), &sheet.file.name),
                            validate::choices(&model, &outline.columns),
                        ],
                    );
                    parts.extend([
                        group(
                            "review reversed",
                            vec![mapping::form(&model, &outline.columns), side],
                        ),
                        validate::results(model.summary.threshold),
                    ]);
                }
            });
        }
        Some(group("stack applying", parts))
    });
    (page_title(&title, purpose.into(), ()), content).into_any()
}
