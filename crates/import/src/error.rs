use riskglass_core::ModelError;
use riskglass_table::TableError;
use thiserror::Error;

const HOW_TO_SAVE: &str = "save the model with XGBoost's or LightGBM's save_model, interpret's \
    to_json or, from scikit-learn, skl2onnx's to_onnx; or type a formula with a line that starts “log-odds =” or “risk =”";

#[derive(Debug, Error, PartialEq)]
pub enum ImportError {
    #[error(
        "a step expects {expected} columns and is given {found}. The likely cause is SimpleImputer(add_indicator=True), whose added columns skl2onnx leaves out; fit the model again without add_indicator"
    )]
    LostColumns { expected: usize, found: usize },
    #[error(
        "this is a Python pickle, which is never opened because it can run code; {}",
        HOW_TO_SAVE
    )]
    Pickle,
    #[error("this is not a model in a known format; {}", HOW_TO_SAVE)]
    UnknownFormat,
    #[error("the file is truncated; export it again")]
    Truncated,
    #[error(
        "this is a multiclass model, with {0} classes; only two classes can be imported, so fit \
         one class against the rest"
    )]
    Multiclass(usize),
    #[error(
        "this is a {0}; only classifiers that give the risk of one of two classes can be imported"
    )]
    NotAClassifier(String),
    /// What cannot be read, and what to do instead.
    #[error("{0} is not supported; {1}")]
    Unsupported(String, &'static str),
    #[error("the model is malformed: {0}; export it again")]
    Malformed(String),
    #[error("it does not match the other files: {0}")]
    Mismatch(String),
    #[error("the formula has no line that starts “risk =” or “log-odds =”")]
    NoResult,
    #[error("line {line}: {problem}")]
    Formula { line: usize, problem: String },
    #[error(
        "the model does not name its {needed} columns, and {found}; list them in the order in which it was fitted"
    )]
    ColumnOrder { needed: usize, found: String },
    #[error("the model's “{name}” could be column “{}” or “{}”; rename one in the table", .columns[0], .columns[1])]
    AmbiguousColumn { name: String, columns: [String; 2] },
    #[error(
        "the file does not say which level of “{0}” each of its codes stands for; state the levels \
         in the order in which it was fitted, or check the import against the library's own predictions"
    )]
    UnknownCodes(String),
    #[error("“{name}” {problem}")]
    Column { name: String, problem: String },
    #[error("a table is needed, to supply typical values, ranges and correlations")]
    NeedsTable,
    /// The inputs that lack one, where they are known.
    #[error(
        "with no table, each input needs a line such as “typical age = 62 (40 to 85)” or “typical sex = F (45%), M (55%)”{}",
        .0.iter().map(|name| format!("; “{name}” has none")).collect::<String>()
    )]
    NeedsTypicalValues(Vec<String>),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Model(#[from] ModelError),
}

#[derive(Debug, Error, PartialEq)]
#[error("{file}: {problem}")]
pub struct FileError {
    pub file: String,
    pub problem: ImportError,
}

impl ImportError {
    pub(crate) fn in_file(self, file: &str) -> FileError {
        FileError { file: file.into(), problem: self }
    }

    pub(crate) fn malformed(what: impl ToString) -> Self {
        Self::Malformed(what.to_string())
    }

    /// For a model fitted with an objective that gives no risk.
    pub(crate) fn objective(name: &str) -> Self {
        let is_other =
            ["rank", "lambda", "hinge", "surv", "ova"].iter().any(|kind| name.contains(kind));
        let kind = if is_other { "model" } else { "regression model" };
        Self::NotAClassifier(format!("{kind} with the objective “{name}”"))
    }
}
