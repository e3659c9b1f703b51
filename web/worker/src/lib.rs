//! What the page may ask the worker, which holds the model.
//!
//! The worker posts one message when it has started. It is then sent the model file's bytes,
//! which it answers with a [`Summary`], and after that any number of [`Request`]s. Every answer is
//! a `Result<_, String>`, and they come in the order of the questions.

pub mod lessons;
mod messages;
mod model;
mod patient;

use riskglass_core::Calculator;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use lessons::{Coalitions, ExplainPatient, Filling, Maximum, Rarer};
pub use messages::answer_messages;
pub use model::{AllEffects, ExplainSynthetic, Summary};
pub use patient::{Assess, Members, MostUsefulNext, Opinions, Refine, Row, Vary};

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

requests!(
    Assess,
    Refine,
    MostUsefulNext,
    Vary,
    Members,
    AllEffects,
    ExplainSynthetic,
    Coalitions,
    ExplainPatient,
    Filling,
    Maximum,
    Rarer
);
