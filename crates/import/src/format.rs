//! Tells formats apart by their content.

use riskglass_table::decode;

use crate::source::Source;
use crate::{
    Context, File, ImportError, formula, interpret, json, lightgbm, onnx, ubjson, xgboost,
};

/// Bytes that are looked at.
const HEAD: usize = 1 << 14;

#[derive(PartialEq)]
pub(crate) enum Format {
    Pickle,
    Json,
    Ubjson,
    OldXgboost,
    Lightgbm,
    Onnx,
    Formula,
}

/// Whether these bytes are meant as another library's model or a formula, and not as a table. They
/// may still be refused, as a pickle is.
pub fn looks_like_model(bytes: &[u8]) -> bool {
    Format::of(bytes).is_some()
}

/// The text of each of `files` that is a formula.
pub fn formulas(files: &[File]) -> Vec<String> {
    files
        .iter()
        .filter(|(_, bytes)| Format::of(bytes) == Some(Format::Formula))
        .map(|(_, bytes)| decode(bytes).into())
        .collect()
}

impl Format {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [0x80, 2..=5, ..] => Self::Pickle,
            // How joblib compresses one. A table may start with `x^` too, but has no control codes.
            [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] if is_binary(bytes) => Self::Pickle,
            _ if bytes.starts_with(b"ccopy_reg\n") => Self::Pickle,
            [b'{', b'L', 0, ..] | [b'{', b'i' | b'U', 1..=31, ..] => Self::Ubjson,
            _ if bytes.starts_with(b"binf") && is_binary(bytes) => Self::OldXgboost,
            // The field that holds ONNX's version comes first.
            [0x08, 1..=31, ..] => Self::Onnx,
            _ => return Self::of_text(&decode(&bytes[..bytes.len().min(HEAD)])),
        })
    }

    fn of_text(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        match words.next()? {
            "{" => Some(Self::Json),
            first if first.starts_with("{\"") => Some(Self::Json),
            "tree" if words.next()?.starts_with("version=") => Some(Self::Lightgbm),
            _ => formula::is_formula(text).then_some(Self::Formula),
        }
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(HEAD).any(|&byte| byte < b'\t')
}

pub(crate) fn read(bytes: &[u8], context: &Context) -> Result<Source, ImportError> {
    let source = match Format::of(bytes).ok_or(ImportError::UnknownFormat)? {
        Format::Pickle => Err(ImportError::Pickle),
        Format::OldXgboost => Err(ImportError::Unsupported(
            "XGBoost's old binary format".into(),
            "save the model again under a name that ends in .json",
        )),
        Format::Json => read_json(json::parse(&decode(bytes))?, context),
        Format::Ubjson => read_json(
            serde_json::from_value(ubjson::parse(bytes)?).map_err(ImportError::malformed)?,
            context,
        ),
        Format::Lightgbm => lightgbm::read(&decode(bytes), context),
        Format::Onnx => onnx::read(bytes, context),
        Format::Formula => return formula::read(&decode(bytes), context),
    };
    context.with_coded_labels(source?)
}

/// The keys of both libraries that write JSON.
#[derive(serde::Deserialize)]
struct Document {
    version: Option<serde_json::Value>,
    ebm: Option<interpret::Body>,
    learner: Option<xgboost::Learner>,
}

fn read_json(document: Document, context: &Context) -> Result<Source, ImportError> {
    match document {
        Document { ebm: Some(body), version, .. } => {
            interpret::read(&body, version.as_ref(), context)
        }
        Document { learner: Some(learner), .. } => xgboost::read(&learner, context),
        _ => Err(ImportError::UnknownFormat),
    }
}
