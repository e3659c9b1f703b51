//! The JSON that interpret's `to_json` writes, version 1.0.
//!
//! A feature lists its bins once per resolution, and a term of d features uses the d-th, or the
//! last there is. Each axis of a term's scores starts with a bin for blanks and ends with one for
//! unseen values.

use ndarray::{ArrayD, Axis as Dimension};
use riskglass_core::Predictor;
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};
use serde::Deserialize;
use serde_json::Value;

use crate::json::as_text;
use crate::source::{Source, Values};
use crate::{Context, ImportError};

#[derive(Deserialize)]
pub(crate) struct Body {
    outputs: Vec<Output>,
    intercept: Vec<f64>,
    features: Vec<Feature>,
    terms: Vec<RawTerm>,
}

#[derive(Deserialize)]
struct Output {
    task: String,
    #[serde(default)]
    classes: Vec<Value>,
    link: String,
}

#[derive(Deserialize)]
struct Feature {
    name: String,
    #[serde(default)]
    cuts: Vec<Vec<f64>>,
    /// An entry is a label, or a list of labels that share a bin.
    #[serde(default)]
    categories: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
struct RawTerm {
    term_features: Vec<String>,
    scores: Value,
}

/// One of a term's axes, as the file has it.
struct RawAxis {
    ours: Axis,
    /// With the bins for blanks and for unseen values.
    length: usize,
    /// Where each of our bins lies on it.
    picked: Vec<usize>,
}

pub(crate) fn read(
    body: &Body,
    version: Option<&Value>,
    context: &Context,
) -> Result<Source, ImportError> {
    if let Some(version) = version.map(as_text).filter(|version| version != "1.0") {
        let what = format!("version {version} of interpret's JSON");
        return Err(ImportError::Unsupported(what, "save the model with interpret 0.7"));
    }
    let event = event(&body.outputs)?;
    let [intercept] = body.intercept[..] else {
        return Err(ImportError::malformed("it does not have exactly one intercept"));
    };
    let names: Vec<String> = body.features.iter().map(|feature| feature.name.clone()).collect();
    let mut variables = context.variables(&names, names.len())?;
    for (variable, feature) in variables.iter_mut().zip(&body.features) {
        if !feature.categories.is_empty() && feature.cuts.is_empty() {
            variable.values = Values::Labels(feature.labels());
        }
    }
    let term = |term| read_term(term, &body.features).map(to_term);
    let terms = body.terms.iter().map(term).collect::<Result<_, ImportError>>()?;
    Ok(Source {
        event: Some(event),
        ..Source::new(variables, Predictor::Ebm(Ebm { intercept, terms }))
    })
}

fn event(outputs: &[Output]) -> Result<String, ImportError> {
    const ADVICE: &str = "fit an ExplainableBoostingClassifier on two classes, with the log loss";
    let unsupported = |what: String| Err(ImportError::Unsupported(what, ADVICE));
    let [output] = outputs else {
        return unsupported(format!("a model with {} outputs", outputs.len()));
    };
    match &output.classes[..] {
        _ if output.task != "classification" => {
            Err(ImportError::NotAClassifier(format!("{} model", output.task)))
        }
        [_, event] if output.link == "logit" => Ok(as_text(event)),
        [_, _] => unsupported(format!("the link “{}”", output.link)),
        [] | [_] => unsupported("a model with one class".into()),
        classes => Err(ImportError::Multiclass(classes.len())),
    }
}

fn read_term(
    term: &RawTerm,
    features: &[Feature],
) -> Result<(Vec<RawAxis>, ArrayD<f64>), ImportError> {
    let malformed = |what: &str| {
        ImportError::Malformed(format!("term “{}” {what}", term.term_features.join(" & ")))
    };
    let axis = |name: &String| {
        let index = features.iter().position(|feature| &feature.name == name)?;
        features[index].axis(index, term.term_features.len())
    };
    let axes: Option<Vec<RawAxis>> = term.term_features.iter().map(axis).collect();
    let axes = axes.ok_or_else(|| malformed("uses a feature that has no bins"))?;
    let shape: Vec<usize> = axes.iter().map(|axis| axis.length).collect();
    let mut flat = Vec::new();
    let scores = flatten(&term.scores, &shape, &mut flat)
        .and_then(|()| ArrayD::from_shape_vec(shape, flat).ok());
    Ok((
        axes,
        scores.ok_or_else(|| malformed("does not have one finite score for each of its bins"))?,
    ))
}

fn to_term((axes, mut scores): (Vec<RawAxis>, ArrayD<f64>)) -> Term {
    for (dimension, axis) in axes.iter().enumerate() {
        scores = scores.select(Dimension(dimension), &axis.picked);
    }
    Term {
        axes: axes.into_iter().map(|axis| axis.ours).collect(),
        scores: scores.iter().copied().collect(),
    }
}

impl Feature {
    /// At any resolution, each once.
    fn labels(&self) -> Vec<String> {
        let mut labels = Vec::new();
        for label in self.categories.iter().flatten().flat_map(entry_labels) {
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        labels
    }

    fn axis(&self, input: usize, term_size: usize) -> Option<RawAxis> {
        let (bins, length, mut picked): (_, _, Vec<usize>) =
            if let Some(cuts) = self.cuts.iter().take(term_size).next_back() {
                (Bins::Cuts(cuts.clone()), cuts.len() + 3, (1..=cuts.len() + 1).collect())
            } else {
                let entries = self.categories.iter().take(term_size).next_back()?;
                let bin = |label: &String| {
                    let holds = |entry| entry_labels(entry).any(|own| own == *label);
                    1 + entries.iter().position(holds).unwrap_or(entries.len())
                };
                let picked: Vec<usize> =
                    self.labels().iter().map(bin).chain([entries.len() + 1]).collect();
                (Bins::Levels(picked.len()), entries.len() + 2, picked)
            };
        picked.push(0);
        Some(RawAxis { ours: Axis { input, bins, blank_bin: true }, length, picked })
    }
}

fn entry_labels(entry: &Value) -> impl Iterator<Item = String> {
    entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice).iter().map(as_text)
}

/// `None` unless `nested` has exactly this shape and holds only numbers.
fn flatten(nested: &Value, shape: &[usize], flat: &mut Vec<f64>) -> Option<()> {
    let Some((&length, inner)) = shape.split_first() else {
        return nested.as_f64().map(|score| flat.push(score));
    };
    nested
        .as_array()
        .filter(|parts| parts.len() == length)?
        .iter()
        .try_for_each(|part| flatten(part, inner, flat))
}
