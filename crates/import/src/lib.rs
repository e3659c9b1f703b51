//! Models from other libraries, as `core` predictors that give the same risks.
//!
//! Each format's reader gives a `Source`: a predictor over the model's own variables. The sources'
//! variables are then merged into one list of inputs, and each predictor is restated over those.

mod bind;
mod context;
mod error;
mod format;
mod formula;
mod inputs;
mod interpret;
mod json;
mod lightgbm;
mod onnx;
mod reverse;
mod source;
mod tree;
mod ubjson;
mod xgboost;

use riskglass_core::input::level_key;
use riskglass_core::model::check_predictors;
use riskglass_core::{Input, Predictor};

pub use context::Context;
pub use error::{FileError, ImportError};
pub use format::{formulas, looks_like_model};
pub use formula::{
    FormulaNotes, InputNote, WorkedExample, check_formula, formula_notes, typical_table,
};
pub use reverse::reverse;
use source::Source;

/// A file's name, which is used only in messages, and its contents.
pub type File<'a> = (&'a str, &'a [u8]);

/// A member for each file, checked. The inputs have no range yet: the table supplies those.
pub struct Imported {
    /// One has a fill only if a formula states it.
    pub inputs: Vec<Input>,
    pub members: Vec<Predictor>,
    /// By input, whether every member has a route for a blank.
    pub takes_blanks: Vec<bool>,
    /// The class whose risk the members give, where a file names it.
    pub event: Option<String>,
    /// Whether some file says that one class was given more weight in fitting.
    pub is_class_weighted: bool,
    /// Whether some file names no columns, so that the table's order was taken for granted.
    pub assumed_order: bool,
    pub warnings: Vec<String>,
    /// What must be said beside every result.
    pub cautions: Vec<String>,
}

pub fn read(files: &[File], context: &Context) -> Result<Imported, FileError> {
    let mut sources: Vec<Source> = Vec::new();
    let mut event: Option<String> = None;
    for &(name, bytes) in files {
        let source = format::read(bytes, context).map_err(|error| error.in_file(name))?;
        if let Some((own, known)) = source.event.as_ref().zip(event.as_ref())
            && level_key(own) != level_key(known)
        {
            let problem = format!("it predicts class “{own}”, and they predict “{known}”");
            return Err(ImportError::Mismatch(problem).in_file(name));
        }
        event = event.or_else(|| source.event.clone());
        sources.push(source);
    }
    let mut warnings = Vec::new();
    let inputs = inputs::merge(&sources, context, &mut warnings);
    let mut imported = Imported {
        takes_blanks: vec![true; inputs.len()],
        inputs,
        members: Vec::new(),
        event,
        is_class_weighted: sources.iter().any(|source| source.is_class_weighted),
        assumed_order: false,
        warnings,
        cautions: Vec::new(),
    };
    for (source, (name, _)) in sources.into_iter().zip(files) {
        imported.add(source, context).map_err(|error| error.in_file(name))?;
    }
    Ok(imported)
}

impl Imported {
    fn add(&mut self, source: Source, context: &Context) -> Result<(), ImportError> {
        let member = bind::restate(&source, &self.inputs)?;
        for input in member.needs_filled() {
            self.takes_blanks[input] = false;
        }
        for variable in source.used() {
            let index = variable.position(&self.inputs);
            inputs::describe(&mut self.inputs[index], variable, context)?;
            self.takes_blanks[index] &= !variable.needs_fill;
            self.assumed_order |= variable.is_assumed;
        }
        // Any fill will do for the check; the table supplies the real ones.
        let filled = |input: &Input| Input { fill: Some(0.0), ..input.clone() };
        let filled: Vec<Input> = self.inputs.iter().map(filled).collect();
        check_predictors(&filled, std::slice::from_ref(&member))?;
        self.members.push(member);
        for (all, own) in
            [(&mut self.warnings, source.warnings), (&mut self.cautions, source.cautions)]
        {
            let new: Vec<String> = own.into_iter().filter(|line| !all.contains(line)).collect();
            all.extend(new);
        }
        Ok(())
    }
}
