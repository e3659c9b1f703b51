//! What lasts from page to page. It lives in memory only, and is gone on reload.

use std::collections::BTreeMap;

use leptos::prelude::*;
use riskglass_core::input::units::{Entry, Unit};
use riskglass_stats::Curve;
use riskglass_worker::Summary;

use crate::calculator::Patient;
use crate::engine::Engine;
use crate::record::{Carried, PatientRecord};

/// Belongs to the open model.
#[derive(Clone, Copy)]
pub struct Session {
    pub engine: Engine,
    pub model: &'static Summary,
    /// The model's id on this site. Studio's has none.
    pub id: Option<&'static str>,
    /// The counts at each threshold, if the model was measured.
    pub curve: Option<&'static Curve>,
    pub patient: Patient,
    /// An earlier state of the form, to compare with.
    pub pinned: RwSignal<Option<Vec<Entry>>>,
    pub threshold: RwSignal<f64>,
    /// The reader's own units and threshold, while a link's are in use.
    pub before_link: RwSignal<Option<(Vec<Unit>, f64)>>,
    /// What the reader should know of the link that the patient came from.
    pub link_notes: RwSignal<Vec<String>>,
    /// By input.
    carried: RwSignal<Vec<Option<Carried>>>,
    memory: Memory,
}

/// What the reader has entered, which outlasts a change of model or an engine that stops.
#[derive(Clone, Copy)]
pub struct Memory {
    patient: StoredValue<PatientRecord>,
    /// The reader's own patient, while an example or a link has taken its place.
    replaced: RwSignal<Option<PatientRecord>>,
    /// By the model's fingerprint.
    choices: StoredValue<BTreeMap<&'static str, Choices>>,
}

#[derive(Clone)]
struct Choices {
    units: Vec<Unit>,
    pinned: Option<Vec<Entry>>,
    threshold: f64,
    horizon: Option<f64>,
    before_link: Option<(Vec<Unit>, f64)>,
}

impl Memory {
    pub fn new() -> Self {
        Self {
            patient: StoredValue::default(),
            replaced: RwSignal::new(None),
            choices: StoredValue::default(),
        }
    }
}

impl Session {
    /// Takes up what is in `memory`, and keeps that up to date.
    pub fn new(engine: Engine, id: Option<&'static str>, memory: Memory) -> Self {
        let model = engine.model;
        let curve = model
            .card
            .performance
            .as_ref()
            .map(|performance| Curve::stored(&performance.operating_points));
        let session @ Self { patient, pinned, threshold, before_link, .. } = Self {
            engine,
            model,
            id,
            curve: curve.map(|curve| &*Box::leak(Box::new(curve))),
            patient: Patient::new(model),
            pinned: RwSignal::new(None),
            threshold: RwSignal::new(model.threshold),
            before_link: RwSignal::new(None),
            link_notes: RwSignal::default(),
            carried: RwSignal::default(),
            memory,
        };
        session.recall_choices();
        session.show(memory.patient.get_value());
        patient.show_enough();
        Effect::new(move || memory.patient.write_value().enter(model, &patient.entries.read()));
        Effect::new(move || {
            let choices = Choices {
                units: patient.units.get(),
                pinned: pinned.get(),
                threshold: threshold.get(),
                horizon: patient.horizon.get(),
                before_link: before_link.get(),
            };
            memory.choices.write_value().insert(&model.fingerprint, choices);
        });
        session
    }

    fn recall_choices(self) {
        let recalled = self.memory.choices.read_value().get(&*self.model.fingerprint).cloned();
        let Some(choices) = recalled else { return };
        self.patient.units.set(choices.units);
        self.patient.horizon.set(choices.horizon);
        self.pinned.set(choices.pinned);
        self.threshold.set(choices.threshold);
        self.before_link.set(choices.before_link);
    }

    /// Makes this the patient of every calculator.
    fn show(self, mut record: PatientRecord) {
        let (entries, carried) = record.open(self.model);
        self.memory.patient.set_value(record);
        self.carried.set(carried);
        self.patient.load(entries);
    }

    /// The title of the calculator that an input's value came from, until it is edited here.
    pub fn carried_from(self, input: usize) -> Option<&'static str> {
        let Carried { from, entry } = self.carried.read().get(input)?.clone()?;
        (!entry.text.is_empty() && entry == self.patient.entries.read()[input]).then_some(from)
    }

    /// Completes "the risk …", at the horizon that the reader has chosen.
    pub fn horizon_in_words(self) -> Option<String> {
        let moved = self.model.card.time.as_ref().zip(self.patient.horizon.get());
        moved.map(|(time, horizon)| time.within(horizon)).or(self.model.card.horizon.clone())
    }

    /// What is predicted, with that horizon.
    pub fn heading(self) -> String {
        format!("{} {}", self.model.card.about.title, self.horizon_in_words().unwrap_or_default())
            .trim_end()
            .into()
    }

    /// Puts another patient in the form, and keeps the reader's own to go back to.
    pub fn replace_patient(self, entries: &[Entry]) {
        let own = self.memory.patient.get_value();
        if own.is_worth_keeping() {
            self.memory.replaced.set(Some(own));
        }
        self.show(PatientRecord::of(self.model, entries));
    }

    pub fn can_undo(self) -> bool {
        self.memory.replaced.read().is_some()
    }

    /// Goes back to the patient who was replaced.
    pub fn undo(self) {
        if let Some(own) = self.memory.replaced.try_update(Option::take).flatten() {
            self.show(own);
        }
    }

    /// Leaves nothing of this patient, or of their link, in any calculator.
    pub fn clear(self) {
        for choices in self.memory.choices.write_value().values_mut() {
            (choices.pinned, choices.horizon) = (None, None);
            if let Some(own) = choices.before_link.take() {
                (choices.units, choices.threshold) = own;
            }
        }
        self.recall_choices();
        self.show(PatientRecord::default());
        self.memory.replaced.set(None);
        self.link_notes.set(Vec::new());
    }
}

pub fn session() -> Session {
    expect_context()
}
