//! One file's model, over its own variables.

use riskglass_core::math::distinct;
use riskglass_core::predictor::feature::Feature;
use riskglass_core::predictor::trees::Node;
use riskglass_core::{Input, Predictor, Range};

/// What a variable of labels holds for one that it does not know.
pub(crate) const UNKNOWN_LABEL: f64 = 1e9;

pub(crate) struct Source {
    pub variables: Vec<Variable>,
    /// Wherever it names an input, it means a variable, except that trees mean a column.
    pub predictor: Predictor,
    /// What trees test: the variables, after a pipeline's earlier steps.
    pub columns: Vec<Feature>,
    pub event: Option<String>,
    pub is_class_weighted: bool,
    pub warnings: Vec<String>,
    pub cautions: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Variable {
    /// As the table spells it, if the table has it.
    pub name: String,
    pub values: Values,
    /// If given, the model was not shown the column, but a 1 or a 0 made from it.
    pub dummy: Option<Dummy>,
    /// Whether the name comes only from the table's order.
    pub is_assumed: bool,
    /// Whether the model's library scores levels that the model does not list.
    pub is_open: bool,
    /// Whether its library would refuse a blank, whatever the predictor does with one.
    pub needs_fill: bool,
    /// Where a formula is defined.
    pub domain: Option<Range>,
    /// A formula's typical value.
    pub typical: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) enum Values {
    #[default]
    Numbers,
    /// Numbers that stand for levels.
    Codes(Vec<f64>),
    /// The index of one of these.
    Labels(Vec<String>),
    /// The same, in a formula, which names only some of the levels.
    Mentioned(Vec<String>),
}

/// What one of pandas' dummy columns marks.
#[derive(Clone)]
pub(crate) enum Dummy {
    Level(String),
    Blank,
}

impl Variable {
    /// `inputs` includes it.
    pub fn position(&self, inputs: &[Input]) -> usize {
        inputs.iter().position(|input| input.name == self.name).unwrap_or_default()
    }
}

impl Source {
    pub fn new(variables: Vec<Variable>, predictor: Predictor) -> Self {
        let columns =
            (0..variables.len()).map(|input| Feature { input, transforms: Vec::new() }).collect();
        let (warnings, cautions) = Default::default();
        Self {
            variables,
            predictor,
            columns,
            event: None,
            is_class_weighted: false,
            warnings,
            cautions,
        }
    }

    /// The indexes of the variables that the predictor reads, ascending.
    pub fn used_indexes(&self) -> Vec<usize> {
        match &self.predictor {
            Predictor::Ebm(ebm) => {
                distinct(ebm.terms.iter().flat_map(|term| &term.axes).map(|axis| axis.input))
            }
            Predictor::Trees(trees) => {
                let columns = trees.trees.iter().flatten().filter_map(Node::input);
                distinct(columns.map(|column| self.columns[column].input))
            }
            other => distinct(other.features().iter().map(|feature| feature.input)),
        }
    }

    pub fn used(&self) -> impl Iterator<Item = &Variable> {
        self.used_indexes().into_iter().map(|index| &self.variables[index])
    }
}
