//! Models from other libraries, as `core` predictors that give the same risks.

mod interpret;

use riskglass_core::ebm::Ebm;
use riskglass_core::input::level_key;
use riskglass_core::{Input, Kind, Predictor};
use thiserror::Error;

/// One or more files, read so far. The inputs have no fill or range yet: a table supplies those.
#[derive(Default)]
pub struct Imported {
    pub inputs: Vec<Input>,
    sources: Vec<interpret::Source>,
}

#[derive(Debug, Error, PartialEq)]
pub enum ImportError {
    #[error(
        "this is a Python pickle, which is never opened because it can run code; {}",
        EXPORT_HINT
    )]
    Pickle,
    #[error("this is not a model in interpret's JSON format; {}", EXPORT_HINT)]
    UnknownFormat,
    #[error("the file is truncated; export it again")]
    Truncated,
    #[error("this is a multiclass model, with {0} classes; only two classes can be imported")]
    Multiclass(usize),
    #[error("this is a {0} model; only classifiers of two classes can be imported")]
    NotAClassifier(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("the model is malformed: {0}")]
    Malformed(String),
    #[error("it does not match the files before it: {0}")]
    Mismatch(String),
}

const EXPORT_HINT: &str =
    "in Python, save an ExplainableBoostingClassifier with to_json(file, detail=\"minimal\")";

impl Imported {
    /// Adds a file's model as one more member.
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), ImportError> {
        if matches!(bytes, [0x80, 2..=5, ..]) {
            return Err(ImportError::Pickle);
        }
        let source = interpret::Source::read(bytes)?;
        if let Some(event) =
            self.event().filter(|event| level_key(event) != level_key(&source.event))
        {
            return Err(ImportError::Mismatch(format!(
                "it predicts class “{}”, and they predict “{event}”",
                source.event
            )));
        }
        for input in source.inputs() {
            self.merge(input)?;
        }
        self.sources.push(source);
        Ok(())
    }

    /// The class whose risk the members give.
    pub fn event(&self) -> Option<&str> {
        self.sources.first().map(|source| source.event.as_str())
    }

    pub fn members(&self) -> Vec<Predictor> {
        let ebm = |source: &interpret::Source| -> Ebm { source.to_ebm(&self.inputs) };
        self.sources.iter().map(ebm).map(Predictor::Ebm).collect()
    }

    fn merge(&mut self, input: Input) -> Result<(), ImportError> {
        let Some(known) = self.inputs.iter_mut().find(|known| known.name == input.name) else {
            self.inputs.push(input);
            return Ok(());
        };
        match (&mut known.kind, input.kind) {
            (Kind::Number(_), Kind::Number(_)) => {}
            (Kind::Category(known), Kind::Category(mut other)) => {
                other.levels.retain(|level| known.read(&level.name).is_err());
                known.levels.extend(other.levels);
            }
            _ => {
                return Err(ImportError::Mismatch(format!(
                    "“{}” is a number in one and a category in another",
                    input.name
                )));
            }
        }
        Ok(())
    }
}
