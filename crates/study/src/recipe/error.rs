//! Why a recipe cannot be followed.

use riskglass_core::input::Refusal;
use riskglass_learn::OutOfRange;
use thiserror::Error;

#[derive(Debug, Error)]
pub enum RecipeError {
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error(transparent)]
    Unwritable(#[from] toml::ser::Error),
    #[error("it is larger than the limit of {0} MB")]
    TooLarge(usize),
    #[error(transparent)]
    Setting(#[from] OutOfRange),
    #[error("a horizon must be a positive number, and needs a time column")]
    Horizon,

    #[error("“{name}” is neither a learner nor one of the recipe’s models: {models}")]
    UnknownModel { name: String, models: String },
    #[error("a comparison needs a model; add another before you remove this one")]
    LastModel,
    #[error(transparent)]
    Learner(#[from] LearnerError),
    #[error("in model {number}, “{name}”: {problem}")]
    InModel { number: usize, name: String, problem: LearnerError },
    #[error("in ensemble: {0}")]
    InEnsemble(LearnerError),

    #[error("the {what} of “{input}” must be two numbers, lowest first")]
    Range { what: &'static str, input: String },
    #[error("“{0}” must state both what it measures and when, or neither")]
    Measurement(String),
    #[error("each band needs a name, and they must rise from 0 to below 1 (100%)")]
    Bands,
    #[error("“{0}” cannot be both monotone and U-shaped; keep one of them")]
    TwoConstraints(String),
    #[error("“{0}” needs a unit, and one other unit with a positive factor")]
    SecondUnit(String),
    #[error("“{0}” is a category, so it cannot have a unit, a range or a direction")]
    NumberAndCategory(String),
    #[error("in the order of “{input}”, {problem}")]
    LevelInOrder { input: String, problem: Refusal },
    #[error("in the order of “{0}”, list at least two levels, each once, the lowest risk first")]
    ShortOrder(String),

    #[error("the window must be two hours, the earlier first")]
    Window,
    #[error("choose at least one summary of each measure")]
    NoSummary,
    #[error("the horizon for kidney injury must come after the window")]
    HorizonInWindow,
    #[error("kidney injury is staged by the hour, so the window must end on one")]
    FractionalWindow,
}

/// What is wrong with one model's learner, settings or bases.
#[derive(Debug, Error)]
pub enum LearnerError {
    #[error("“{name}” is not a learner; choose one of {known}")]
    Unknown { name: String, known: String },
    /// With the TOML library's own message.
    #[error("{0}")]
    Unreadable(String),
    #[error(
        "write each as name = value, with a decimal point in numbers, quotes around words and commas between"
    )]
    NotSettings,
    #[error(transparent)]
    Setting(#[from] OutOfRange),
    #[error("tuning {name} to {value}: {problem}")]
    TunedValue { name: String, value: String, problem: Box<Self> },
    #[error("it would try {count} settings; set `random` to between 1 and {limit}")]
    TooManyToTry { count: usize, limit: usize },
    #[error("tune.{0} is a range, so `random` must say how many settings to draw")]
    RangeWithoutCount(String),
    #[error(
        "tune.{0} must be a list of values, or a range of positive numbers such as {{ from = 0.01, to = 1 }}"
    )]
    NothingToTry(String),
    #[error("its base “{0}” is itself a stack")]
    BaseIsStack(String),
    #[error("its base “{name}” is not one of the models: {models}")]
    UnknownBase { name: String, models: String },
    #[error("another has the same name; give each its own")]
    RepeatedName,
}
