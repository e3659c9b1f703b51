//! What has been typed about the patient. It lives in memory only.

use leptos::prelude::*;
use riskglass_core::Input;
use riskglass_core::card::Example;
use riskglass_core::input::Refusal;
use riskglass_worker::Row;

/// The form opens with the most important inputs, so that there is somewhere to start.
const FIELDS_AT_START: usize = 4;

#[derive(Clone, Copy)]
pub struct Patient {
    pub inputs: &'static [Input],
    /// The inputs that have a field, in order.
    pub shown: RwSignal<Vec<usize>>,
    /// By input. An input with no field has no text.
    texts: RwSignal<Vec<String>>,
}

impl Patient {
    pub fn new(inputs: &'static [Input]) -> Self {
        let patient = Self { inputs, shown: RwSignal::default(), texts: RwSignal::default() };
        patient.clear();
        patient
    }

    pub fn clear(self) {
        self.texts.set(vec![String::new(); self.inputs.len()]);
        self.shown.set((0..self.inputs.len().min(FIELDS_AT_START)).collect());
    }

    pub fn load(self, example: &Example) {
        let text = |input: &Input| example.values.get(&input.name).cloned();
        self.texts.set(self.inputs.iter().map(|input| text(input).unwrap_or_default()).collect());
        self.shown.set(
            (0..self.inputs.len()).filter(|&input| text(&self.inputs[input]).is_some()).collect(),
        );
    }

    /// Whether the form holds exactly this example.
    pub fn is(self, example: &Example) -> bool {
        let matches = |(input, text): (&Input, &String)| {
            example.values.get(&input.name).map_or("", String::as_str) == text
        };
        self.inputs.iter().zip(self.texts.read().iter()).all(matches)
    }

    pub fn show(self, input: usize) {
        self.shown.update(|shown| shown.extend((!shown.contains(&input)).then_some(input)));
    }

    pub fn remove(self, input: usize) {
        self.set_text(input, String::new());
        self.shown.update(|shown| shown.retain(|&other| other != input));
    }

    pub fn text(self, input: usize) -> String {
        self.texts.read()[input].clone()
    }

    pub fn set_text(self, input: usize, text: String) {
        self.texts.write()[input] = text;
    }

    pub fn value(self, input: usize) -> Result<f64, Refusal> {
        self.inputs[input].read(&self.texts.read()[input])
    }

    /// `None` while any field is refused.
    pub fn row(self) -> Option<Row> {
        (0..self.inputs.len()).map(|input| self.value(input).ok()).collect::<Option<_>>().map(Row)
    }

    pub fn refused_labels(self) -> Vec<&'static str> {
        (0..self.inputs.len())
            .filter(|&input| self.value(input).is_err())
            .map(|input| &*self.inputs[input].label)
            .collect()
    }

    pub fn blank_count(self) -> usize {
        self.texts.read().iter().filter(|text| text.trim().is_empty()).count()
    }
}
