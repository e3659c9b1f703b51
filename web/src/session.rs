//! What lasts from page to page. It lives in memory only, and is gone on reload.

use leptos::prelude::*;
use riskglass_core::input::units::{Entry, Unit};
use riskglass_stats::Curve;
use riskglass_worker::Summary;

use crate::calculator::Patient;
use crate::engine::Engine;

#[derive(Clone, Copy)]
pub struct Session {
    pub engine: Engine,
    pub model: &'static Summary,
    /// The counts at each threshold, if the model was measured.
    pub curve: Option<&'static Curve>,
    pub patient: Patient,
    /// An earlier state of the form, to compare with.
    pub pinned: RwSignal<Option<Vec<Entry>>>,
    pub threshold: RwSignal<f64>,
    /// The reader's own patient, while an example or a link has taken its place.
    pub replaced: RwSignal<Option<Vec<Entry>>>,
    /// The reader's own units and threshold, while a link's are in use.
    pub before_link: RwSignal<Option<(Vec<Unit>, f64)>>,
    /// What the reader should know of the link that the patient came from.
    pub link_notes: RwSignal<Vec<String>>,
}

/// What the reader has entered, which outlasts an engine that stops.
#[derive(Clone)]
pub struct Typed {
    fingerprint: &'static str,
    entries: Vec<Entry>,
    units: Vec<Unit>,
    pinned: Option<Vec<Entry>>,
    threshold: f64,
    horizon: Option<f64>,
    before_link: Option<(Vec<Unit>, f64)>,
}

impl Session {
    pub fn new(engine: Engine) -> Self {
        let model = engine.model;
        let curve = model
            .card
            .performance
            .as_ref()
            .map(|performance| Curve::stored(&performance.operating_points));
        Self {
            engine,
            model,
            curve: curve.map(|curve| &*Box::leak(Box::new(curve))),
            patient: Patient::new(model),
            pinned: RwSignal::new(None),
            threshold: RwSignal::new(model.threshold),
            replaced: RwSignal::new(None),
            before_link: RwSignal::new(None),
            link_notes: RwSignal::default(),
        }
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
    pub fn replace_patient(self, entries: Vec<Entry>) {
        let own = self.patient.entries.get();
        let is_example =
            self.model.card.examples.iter().any(|example| self.patient.entries_of(example) == own);
        if !is_example && own.iter().any(|entry| !entry.text.is_empty()) {
            self.replaced.set(Some(own));
        }
        self.patient.load(entries);
    }

    /// Leaves nothing of this patient, or of their link, for the next.
    pub fn clear(self) {
        self.patient.clear();
        self.patient.horizon.set(None);
        self.pinned.set(None);
        self.replaced.set(None);
        self.link_notes.set(Vec::new());
        if let Some((units, threshold)) = self.before_link.try_update(Option::take).flatten() {
            self.patient.units.set(units);
            self.threshold.set(threshold);
        }
    }

    /// Takes what was `typed` for the same model, and keeps that up to date.
    pub fn resumed(self, typed: StoredValue<Option<Typed>>) -> Self {
        let Self { model, patient, pinned, threshold, before_link, .. } = self;
        if let Some(earlier) = typed.get_value().filter(|it| it.fingerprint == model.fingerprint) {
            patient.load(earlier.entries);
            patient.units.set(earlier.units);
            pinned.set(earlier.pinned);
            threshold.set(earlier.threshold);
            patient.horizon.set(earlier.horizon);
            before_link.set(earlier.before_link);
        }
        Effect::new(move || {
            typed.set_value(Some(Typed {
                fingerprint: &model.fingerprint,
                entries: patient.entries.get(),
                units: patient.units.get(),
                pinned: pinned.get(),
                threshold: threshold.get(),
                horizon: patient.horizon.get(),
                before_link: before_link.get(),
            }));
        });
        self
    }
}

pub fn session() -> Session {
    expect_context()
}
