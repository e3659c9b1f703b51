//! What the page may ask the worker, which holds the model.
//!
//! The worker posts one message when it has started. It is then sent the model file's bytes,
//! which it answers with a [`Summary`], and after that any number of [`Request`]s. Every answer is
//! a `Result<_, String>`, and they come in the order of the questions.

use riskglass_core::{Assessment, Calculator, Card, Explanation, Input, Scale};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// All that the page knows of the model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub inputs: Vec<Input>,
    pub card: Card,
    pub threshold: f64,
    pub members: usize,
    /// If not, its output must be called a score.
    pub gives_risk: bool,
}

impl Summary {
    pub fn of(calculator: &Calculator) -> Self {
        let model = calculator.model();
        Self {
            inputs: model.inputs.clone(),
            card: model.card.clone(),
            threshold: model.threshold,
            members: model.members.len(),
            gives_risk: model.gives_risk(),
        }
    }
}

pub trait Question: Clone + PartialEq + Into<Request> + Send + Sync + 'static {
    type Answer: Serialize + DeserializeOwned + Clone + Send + Sync + 'static;

    fn answer(&self, calculator: &Calculator) -> Self::Answer;
}

/// Declares [`Request`], with a variant for each type of [`Question`].
macro_rules! requests {
    ($($question:ident),*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Request {
            $($question($question)),*
        }

        $(impl From<$question> for Request {
            fn from(question: $question) -> Self {
                Self::$question(question)
            }
        })*

        impl Request {
            pub fn answer<S: serde::Serializer>(&self, calculator: &Calculator, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    $(Self::$question(question) => Ok::<_, String>(question.answer(calculator)).serialize(serializer)),*
                }
            }
        }
    };
}

requests!(Assess);

/// A row whose blanks equal each other, so that an unchanged patient is not asked about twice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row(pub Vec<f64>);

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().map(|value| value.to_bits()).eq(other.0.iter().map(|value| value.to_bits()))
    }
}

/// One patient's risk, and why.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Assess {
    pub row: Row,
    pub scale: Scale,
}

impl Question for Assess {
    type Answer = (Assessment, Explanation);

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        (
            calculator.assess(&self.row.0),
            calculator.explainer(self.scale).explain(&self.row.0, None),
        )
    }
}
