//! An open model. Rows cross the boundary as `Float64Array`s, which its methods make from values.

use riskglass_core::input::Refusal;
use riskglass_core::model::MAX_BACKGROUND_ROWS;
use riskglass_core::model::file::fingerprint;
use riskglass_core::predictor::formula::{Formula, check_defined};
use riskglass_core::{BLANK, Calculator, Input, Kind, Level, Range, Reason, Scale};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{sample_count, to_js};

#[wasm_bindgen]
pub struct Engine {
    calculator: Calculator,
    fingerprint: String,
    formulas: Vec<Formula>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Facts<'a> {
    title: &'a str,
    description: String,
    fingerprint: &'a str,
    threshold: f64,
    gives_risk: bool,
    cautions: Vec<String>,
    horizon: Option<f64>,
    horizons: Vec<f64>,
    inputs: Vec<InputFacts<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum InputFacts<'a> {
    Number { name: &'a str, label: &'a str, unit: &'a str, seen: Range, possible: Option<Range> },
    Category { name: &'a str, label: &'a str, levels: &'a [Level] },
}

#[derive(Serialize)]
struct Prediction<'a> {
    risk: f64,
    low: f64,
    high: f64,
    estimate_low: f64,
    estimate_high: f64,
    verdict: &'static str,
    undecided_because: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    competing_risk: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    points: Option<f64>,
    filled: Vec<&'a str>,
    notes: Vec<String>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Self, JsError> {
        let calculator = Calculator::from_bytes(bytes)?;
        Ok(Self {
            formulas: calculator.model().formulas(),
            calculator,
            fingerprint: fingerprint(bytes),
        })
    }

    pub fn facts(&self) -> Result<JsValue, JsError> {
        let model = self.calculator.model();
        to_js(&Facts {
            title: &model.card.about.title,
            description: model.describe(),
            fingerprint: &self.fingerprint,
            threshold: model.threshold,
            gives_risk: model.gives_risk(),
            cautions: model.cautions(),
            horizon: model.card.horizon_time(),
            horizons: model.horizons(),
            inputs: model.inputs.iter().map(input_facts).collect(),
        })
    }

    /// A row from one value for each input.
    pub fn read(&self, values: Vec<JsValue>) -> Result<Vec<f64>, JsError> {
        let read = |(input, value): (&Input, &JsValue)| {
            read(input, value)
                .map_err(|problem| JsError::new(&format!("{}: {problem}", input.name)))
        };
        let row: Vec<f64> =
            self.inputs().iter().zip(&values).map(read).collect::<Result<_, _>>()?;
        check_defined(&self.formulas, self.inputs(), &row)?;
        Ok(row)
    }

    /// The same model, for the risk by another time.
    pub fn at(&self, time: f64) -> Result<Self, JsError> {
        Ok(Self {
            calculator: self.calculator.at(time)?,
            fingerprint: self.fingerprint.clone(),
            formulas: self.formulas.clone(),
        })
    }

    pub fn risk(&self, row: &[f64]) -> f64 {
        self.calculator.risk(row)
    }

    pub fn predict(&self, row: &[f64]) -> Result<JsValue, JsError> {
        let assessment = self.calculator.assess(row);
        let model = self.calculator.model();
        let verdict = assessment.verdict(model.threshold);
        let cells = || self.inputs().iter().zip(row);
        let note = |(input, &value): (&Input, &f64)| {
            input.caution(value).map(|caution| format!("{}: {value} is {caution}", input.name))
        };
        to_js(&Prediction {
            risk: assessment.risk,
            low: assessment.range.low,
            high: assessment.range.high,
            estimate_low: assessment.estimate.low,
            estimate_high: assessment.estimate.high,
            verdict: verdict.word(),
            undecided_because: verdict.reason().map(Reason::words),
            competing_risk: assessment.competing,
            points: model
                .points_score()
                .and_then(|score| score.points(&model.filled(row)))
                .map(|points| points.total),
            filled: cells()
                .filter(|(_, value)| value.is_nan())
                .map(|(input, _)| &*input.name)
                .collect(),
            notes: cells().filter_map(note).collect(),
        })
    }

    /// An explanation of each of `rows`. They and the `background` are rows laid end to end.
    pub fn explain(
        &self,
        rows: &[f64],
        background: Option<Vec<f64>>,
        in_log_odds: bool,
        samples: Option<f64>,
    ) -> Result<JsValue, JsError> {
        let (width, samples) = (self.inputs().len(), sample_count(samples)?);
        let given: Option<Vec<_>> =
            background.map(|cells| cells.chunks_exact(width).map(<[f64]>::to_vec).collect());
        let background = given.as_ref().unwrap_or(&self.calculator.model().background);
        if !(1..=MAX_BACKGROUND_ROWS).contains(&background.len()) {
            return Err(JsError::new(&format!(
                "a background must have 1 to {MAX_BACKGROUND_ROWS} rows"
            )));
        }
        let scale = if in_log_odds { Scale::LogOdds } else { Scale::Probability };
        let explainer = self.calculator.explainer_against(background, scale);
        to_js(
            &rows
                .chunks_exact(width)
                .map(|row| explainer.explain(row, samples))
                .collect::<Vec<_>>(),
        )
    }
}

impl Engine {
    fn inputs(&self) -> &[Input] {
        &self.calculator.model().inputs
    }
}

fn input_facts(Input { name, label, kind, .. }: &Input) -> InputFacts<'_> {
    match kind {
        Kind::Number(number) => InputFacts::Number {
            name,
            label,
            unit: &number.unit,
            seen: number.seen,
            possible: number.possible,
        },
        Kind::Category(category) => InputFacts::Category { name, label, levels: &category.levels },
    }
}

/// Text is read as the calculator reads what is typed. A number needs no such care.
fn read(input: &Input, value: &JsValue) -> Result<f64, String> {
    let result = match (value.as_f64().or(value.as_bool().map(f64::from)), &input.kind) {
        _ if value.is_null_or_undefined() => Ok(BLANK),
        (Some(number), _) if number.is_nan() => Ok(BLANK),
        (Some(number), Kind::Number(rules)) => {
            match (!input.missing.is_empty()).then(|| input.read(&number.to_string())) {
                Some(Err(refusal @ Refusal::MissingCode(_))) => Err(refusal),
                _ if number.is_infinite() => Err(Refusal::NotANumber(number.to_string())),
                _ => rules.check(number),
            }
        }
        (Some(number), Kind::Category(_)) => input.read(&number.to_string()),
        (None, _) => {
            input.read(&value.as_string().ok_or("expected a number, a string, a boolean or null")?)
        }
    };
    result.map_err(|refusal| refusal.to_string())
}
