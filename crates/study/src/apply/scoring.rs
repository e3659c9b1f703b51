//! The columns that scoring adds to a table.

use riskglass_core::engine::SCORED_TOGETHER;
use riskglass_core::{Calculator, Model, Reason, Scale};
use riskglass_table::{Cell, Row, Table};
use serde::{Deserialize, Serialize};

const ESTIMATE: [&str; 3] = ["estimate_low", "estimate_high", "undecided_because"];

/// What is wanted beside each row's risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreColumns {
    /// The ranges around the risk, and the verdict, which needs them.
    pub range: bool,
    pub explanation: bool,
}

/// A result that only some models have.
#[derive(Clone, Copy)]
enum Extra {
    CompetingRisk,
    Points,
}

impl Extra {
    fn of(model: &Model) -> Option<Self> {
        if model.hazards().is_some_and(|hazards| hazards.competing.is_some()) {
            return Some(Self::CompetingRisk);
        }
        model.points_score().map(|_| Self::Points)
    }

    fn name(self) -> &'static str {
        match self {
            Self::CompetingRisk => "competing_risk",
            Self::Points => "points",
        }
    }

    fn value(self, calculator: &Calculator, row: &[f64]) -> Option<f64> {
        let model = calculator.model();
        match self {
            Self::CompetingRisk => calculator.competing_risk(row, calculator.risk(row)),
            Self::Points => Some(model.points_score()?.points(&model.filled(row))?.total),
        }
    }
}

impl ScoreColumns {
    fn results(self) -> &'static [&'static str] {
        if self.range { &["risk", "risk_low", "risk_high", "verdict"] } else { &["risk"] }
    }

    /// The table's columns and the added ones, and a warning for each that had to be renamed.
    pub fn header(self, table: &Table, model: &Model) -> (Vec<String>, Vec<String>) {
        let mut added: Vec<String> =
            self.results().iter().chain(&["filled", "notes"]).map(|&name| name.into()).collect();
        if self.range {
            added.extend(ESTIMATE.map(String::from));
        }
        added.extend(Extra::of(model).map(|extra| extra.name().into()));
        if self.explanation {
            added.extend(["base", "max_standard_error"].map(String::from));
            added.extend(model.inputs.iter().map(|input| format!("shap_{}", input.name)));
        }
        let (mut header, mut warnings) = (table.names().to_vec(), Vec::new());
        for name in header.iter_mut().filter(|name| added.contains(name)) {
            warnings.push(format!("the table's own “{name}” is written as “{name} (input)”"));
            name.push_str(" (input)");
        }
        (header.into_iter().chain(added).collect(), warnings)
    }

    /// How many rows are worth answering together.
    pub fn block(self) -> usize {
        match self {
            Self { explanation: true, .. } => 8,
            Self { range: true, .. } => SCORED_TOGETHER / 8,
            Self { .. } => SCORED_TOGETHER,
        }
    }

    /// The added cells for each row, with its notes left empty. `None` is a row that was refused.
    /// This is the slow part, and needs no table.
    pub fn answers(self, calculator: &Calculator, rows: &[Option<&[f64]>]) -> Vec<Vec<Cell>> {
        let (model, extra) = (calculator.model(), Extra::of(calculator.model()));
        let explainer = self.explanation.then(|| calculator.explainer(Scale::Probability));
        let mut scores = calculator.scores(rows.iter().flatten().copied()).into_iter();
        let answer = |row: &Option<&[f64]>| {
            let Some((row, score)) = row.and_then(|row| Some((row, scores.next()?))) else {
                let explained = if self.explanation { 2 + model.inputs.len() } else { 0 };
                let estimated =
                    if self.range { ESTIMATE.len() } else { 0 } + usize::from(extra.is_some());
                return vec![Cell::EMPTY; self.results().len() + 2 + estimated + explained];
            };
            let mut cells = Vec::with_capacity(self.results().len() + 2);
            cells.push(Cell::Number(model.calibration().risk(score)));
            let assessment = self.range.then(|| calculator.assess_scored(row, score));
            if let Some(assessment) = assessment {
                cells.extend([assessment.range.low, assessment.range.high].map(Cell::Number));
                cells.push(Cell::Text(assessment.verdict(model.threshold).word().into()));
            }
            let blanks = model.inputs.iter().zip(row).filter(|(_, value)| value.is_nan());
            let filled: Vec<&str> = blanks.map(|(input, _)| input.name.as_str()).collect();
            cells.extend([Cell::Text(filled.join("; ")), Cell::EMPTY]);
            if let Some(assessment) = assessment {
                cells.extend([assessment.estimate.low, assessment.estimate.high].map(Cell::Number));
                let reason = assessment.verdict(model.threshold).reason();
                cells.push(Cell::Text(reason.map_or_default(Reason::words).into()));
            }
            if let Some(extra) = extra {
                cells.push(extra.value(calculator, row).map_or(Cell::EMPTY, Cell::Number));
            }
            if let Some(explanation) = explainer.as_ref().map(|it| it.explain(row, None)) {
                let error =
                    explanation.standard_errors.iter().flatten().copied().fold(0.0, f64::max);
                cells.extend(
                    [explanation.base, error]
                        .into_iter()
                        .chain(explanation.values)
                        .map(Cell::Number),
                );
            }
            cells
        };
        rows.iter().map(answer).collect()
    }

    /// Puts a row's notes in its `answer`.
    pub fn annotate(self, answer: &mut [Cell], notes: &[String]) {
        answer[self.results().len() + 1] = Cell::Text(notes.join("; "));
    }
}

/// A row's values, unless one of its cells was refused.
pub fn scorable(row: &Row) -> Option<&[f64]> {
    row.refusals().next().is_none().then_some(&row.values)
}
