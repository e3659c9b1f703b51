//! Questions about one patient.

use riskglass_core::calculator::what_if::Suggestion;
use riskglass_core::effects::Breakdown;
use riskglass_core::{Assessment, Calculator, Explanation, Scale};
use serde::{Deserialize, Serialize};

use crate::Question;

/// A row whose blanks equal each other, so that an unchanged patient is not asked about twice.
/// Beside it is any horizon that the reader has chosen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row(pub Vec<f64>, pub Option<f64>);

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1
            && self
                .0
                .iter()
                .map(|value| value.to_bits())
                .eq(other.0.iter().map(|value| value.to_bits()))
    }
}

impl Row {
    pub fn blank_count(&self) -> usize {
        self.0.iter().filter(|value| value.is_nan()).count()
    }
}

/// The risk, and why.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Assess {
    pub row: Row,
    pub scale: Scale,
}

impl Question for Assess {
    type Answer = (Assessment, Explanation);

    fn horizon(&self) -> Option<f64> {
        self.row.1
    }

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        (
            calculator.assess(&self.row.0),
            calculator.explainer(self.scale).explain(&self.row.0, None),
        )
    }
}

/// A sampled explanation, after one more round.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Refine {
    pub asked: Assess,
    pub so_far: Explanation,
}

impl Question for Refine {
    type Answer = Explanation;

    fn horizon(&self) -> Option<f64> {
        self.asked.row.1
    }

    fn answer(&self, calculator: &Calculator) -> Explanation {
        let (explainer, mut refined) =
            (calculator.explainer(self.asked.scale), self.so_far.clone());
        refined.refine(&explainer.explain_round(&self.asked.row.0, None, refined.rounds));
        refined
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MostUsefulNext(pub Row);

impl Question for MostUsefulNext {
    type Answer = Vec<Suggestion>;

    fn horizon(&self) -> Option<f64> {
        self.0.1
    }

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        calculator.most_useful_next(&self.0.0)
    }
}

/// The assessment across one input's values.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Vary {
    pub row: Row,
    pub input: usize,
}

impl Question for Vary {
    type Answer = Vec<(f64, Assessment)>;

    fn horizon(&self) -> Option<f64> {
        self.row.1
    }

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        calculator.vary(&self.row.0, self.input)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Members {
    pub row: Row,
    /// Whose breakdown to give. `None` is the member with the highest risk.
    pub member: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Opinions {
    pub risks: Vec<f64>,
    pub highest: usize,
    pub member: usize,
    pub breakdown: Breakdown,
}

impl Question for Members {
    type Answer = Opinions;

    fn horizon(&self) -> Option<f64> {
        self.row.1
    }

    fn answer(&self, calculator: &Calculator) -> Opinions {
        let risks = calculator.member_risks(&self.row.0);
        let highest = riskglass_core::math::descending(&risks)[0];
        let member = self.member.unwrap_or(highest);
        Opinions { risks, highest, member, breakdown: calculator.breakdown(member, &self.row.0) }
    }
}

/// The assessment by each of the model's horizons.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OverTime(pub Row);

impl Question for OverTime {
    type Answer = Vec<(f64, Assessment)>;

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        calculator.over_time(&self.0.0)
    }
}
