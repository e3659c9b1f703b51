//! The JSON that interpret's `to_json` writes, version 1.0.
//!
//! A feature lists its bins once per resolution, and a term of d features uses the d-th, or the
//! last there is. Each axis of a term's scores starts with a bin for blanks and ends with one for
//! unseen values.

use ndarray::{ArrayD, Axis as Dimension};
use riskglass_core::ebm::{Axis, Bins, Ebm, Term};
use riskglass_core::input::Category;
use riskglass_core::{Input, Kind};
use serde::Deserialize;
use serde_json::Value;

use crate::ImportError;

#[derive(Deserialize)]
struct File {
    version: Option<Value>,
    ebm: Option<Body>,
}

#[derive(Deserialize)]
struct Body {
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
    #[serde(default)]
    categories: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
struct RawTerm {
    term_features: Vec<String>,
    scores: Value,
}

/// A checked file.
pub(crate) struct Source {
    pub event: String,
    intercept: f64,
    /// The features that some term uses, in the file's order.
    used: Vec<String>,
    terms: Vec<(Vec<SourceAxis>, ArrayD<f64>)>,
}

struct SourceAxis {
    name: String,
    bins: SourceBins,
    /// With the bins for blanks and for unseen values.
    length: usize,
}

enum SourceBins {
    Cuts(Vec<f64>),
    /// Several levels may share a bin.
    Levels(Category, Vec<usize>),
}

impl Source {
    pub fn read(bytes: &[u8]) -> Result<Self, ImportError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let file: File = serde_json::from_str(&text).map_err(|error| {
            match text.trim_start().starts_with('{') {
                false => ImportError::UnknownFormat,
                true if error.is_eof() => ImportError::Truncated,
                true => ImportError::Malformed(error.to_string()),
            }
        })?;
        let body = file.ebm.ok_or(ImportError::UnknownFormat)?;
        if let Some(version) =
            file.version.map(|version| as_text(&version)).filter(|version| version != "1.0")
        {
            return Err(ImportError::Unsupported(format!("version {version} of interpret's JSON")));
        }
        let event = event(&body.outputs)?;
        let [intercept] = body.intercept[..] else {
            return Err(ImportError::Malformed("it does not have exactly one intercept".into()));
        };
        let terms = body
            .terms
            .iter()
            .map(|term| read_term(term, &body.features))
            .collect::<Result<_, _>>()?;
        let is_used =
            |name: &String| body.terms.iter().any(|term| term.term_features.contains(name));
        let used =
            body.features.iter().map(|feature| feature.name.clone()).filter(is_used).collect();
        Ok(Self { event, intercept, used, terms })
    }

    /// An input for each axis, so some repeat.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        let axes_of = |name| {
            self.terms.iter().flat_map(|(axes, _)| axes).filter(move |axis| &axis.name == name)
        };
        self.used.iter().flat_map(axes_of).map(|axis| match &axis.bins {
            SourceBins::Cuts(_) => Input::number(&axis.name),
            SourceBins::Levels(category, _) => {
                Input::new(&axis.name, Kind::Category(category.clone()))
            }
        })
    }

    /// `inputs` includes all of [`Self::inputs`].
    pub fn to_ebm(&self, inputs: &[Input]) -> Ebm {
        let term = |(source_axes, scores): &(Vec<SourceAxis>, ArrayD<f64>)| {
            let (mut axes, mut scores) = (Vec::new(), scores.clone());
            for (dimension, source) in source_axes.iter().enumerate() {
                let input =
                    inputs.iter().position(|input| input.name == source.name).unwrap_or_default();
                let (bins, mut picked) = source.bins_for(&inputs[input]);
                picked.push(0);
                scores = scores.select(Dimension(dimension), &picked);
                axes.push(Axis { input, bins, blank_bin: true });
            }
            Term { axes, scores: scores.iter().copied().collect() }
        };
        Ebm { intercept: self.intercept, terms: self.terms.iter().map(term).collect() }
    }
}

impl SourceAxis {
    /// Our bins for values, and where each lies on the source's axis.
    fn bins_for(&self, input: &Input) -> (Bins, Vec<usize>) {
        let unseen = self.length - 1;
        match (&self.bins, &input.kind) {
            (SourceBins::Levels(own, bins), Kind::Category(all)) => {
                let bin = |name: &str| own.read(name).map_or(unseen, |level| bins[level]);
                (
                    Bins::Levels(all.levels.len()),
                    all.levels.iter().map(|level| bin(&level.name)).collect(),
                )
            }
            (SourceBins::Cuts(cuts), _) => (Bins::Cuts(cuts.clone()), (1..unseen).collect()),
            (SourceBins::Levels(..), Kind::Number(_)) => {
                unreachable!("merging refuses inputs of two kinds")
            }
        }
    }
}

fn event(outputs: &[Output]) -> Result<String, ImportError> {
    let [output] = outputs else {
        return Err(ImportError::Unsupported(format!("a model with {} outputs", outputs.len())));
    };
    match &output.classes[..] {
        _ if output.task != "classification" => {
            Err(ImportError::NotAClassifier(output.task.clone()))
        }
        [_, event] if output.link == "logit" => Ok(as_text(event)),
        [_, _] => Err(ImportError::Unsupported(format!("the link “{}”", output.link))),
        [] | [_] => Err(ImportError::Unsupported("a model with one class".into())),
        classes => Err(ImportError::Multiclass(classes.len())),
    }
}

fn read_term(
    term: &RawTerm,
    features: &[Feature],
) -> Result<(Vec<SourceAxis>, ArrayD<f64>), ImportError> {
    let malformed = |what: &str| {
        ImportError::Malformed(format!("term “{}” {what}", term.term_features.join(" & ")))
    };
    let axis = |name: &String| {
        read_axis(features.iter().find(|feature| &feature.name == name)?, term.term_features.len())
    };
    let axes: Option<Vec<SourceAxis>> = term.term_features.iter().map(axis).collect();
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

fn read_axis(feature: &Feature, term_size: usize) -> Option<SourceAxis> {
    let name = feature.name.clone();
    if let Some(cuts) = feature.cuts.iter().take(term_size).next_back() {
        return Some(SourceAxis {
            name,
            bins: SourceBins::Cuts(cuts.clone()),
            length: cuts.len() + 3,
        });
    }
    let entries = feature.categories.iter().take(term_size).next_back()?;
    let (mut names, mut bins) = (Vec::new(), Vec::new());
    for (position, entry) in entries.iter().enumerate() {
        names.extend(
            entry.as_array().map_or(std::slice::from_ref(entry), Vec::as_slice).iter().map(as_text),
        );
        bins.resize(names.len(), position + 1);
    }
    Some(SourceAxis {
        name,
        bins: SourceBins::Levels(Category::named(names), bins),
        length: entries.len() + 2,
    })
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

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
