//! Restates a source's predictor over the merged inputs. No score changes.

use ndarray::{ArrayViewD, Axis as Dimension};
use riskglass_core::input::Category;
use riskglass_core::predictor::ebm::{Axis, Bins, Term};
use riskglass_core::predictor::feature::{Feature, Transform, transformed};
use riskglass_core::predictor::trees::Node;
use riskglass_core::{BLANK, Input, Kind, Predictor};

use crate::context::number;
use crate::source::{Dummy, Source, UNKNOWN_LABEL, Values, Variable};
use crate::{ImportError, tree};

/// Where a variable's value comes from.
#[derive(Clone, Default)]
struct Place {
    input: usize,
    /// If the input is a category, the variable's value at each of its levels, and last at a blank.
    by_level: Option<Vec<f64>>,
}

pub(crate) fn restate(source: &Source, inputs: &[Input]) -> Result<Predictor, ImportError> {
    let mut places = vec![Place::default(); source.variables.len()];
    let used = source.used_indexes();
    if used.is_empty() {
        return Err(ImportError::Unsupported(
            "a model that uses none of its columns".into(),
            "it gives everyone the same risk, so fit it again",
        ));
    }
    for index in used {
        places[index] = Place::of(&source.variables[index], inputs)?;
    }
    let restate_feature = |feature: &mut Feature| *feature = places[feature.input].feature(feature);
    let mut predictor = source.predictor.clone();
    match &mut predictor {
        Predictor::Ebm(ebm) => {
            ebm.terms.iter_mut().try_for_each(|term| restate_term(term, &places))?
        }
        Predictor::Linear(linear) => {
            linear.terms.iter_mut().flat_map(|term| &mut term.factors).for_each(restate_feature);
        }
        Predictor::Formula(formula) => {
            formula
                .sums
                .iter_mut()
                .flat_map(|sum| &mut sum.terms)
                .flat_map(|term| &mut term.factors)
                .for_each(restate_feature);
        }
        Predictor::Network(network) => network.features.iter_mut().for_each(restate_feature),
        Predictor::Trees(trees) => {
            for node in trees.trees.iter_mut().flatten() {
                let Some(column) = node.input().map(|column| &source.columns[column]) else {
                    continue;
                };
                *node = places[column.input].node(node, &column.transforms);
            }
        }
        Predictor::Instances(_) | Predictor::Stack(_) | Predictor::Hazards(_) => {
            unreachable!("no reader yields one")
        }
    }
    Ok(predictor)
}

impl Place {
    fn of(variable: &Variable, inputs: &[Input]) -> Result<Self, ImportError> {
        let input = variable.position(inputs);
        let Kind::Category(category) = &inputs[input].kind else {
            return Ok(Self { input, by_level: None });
        };
        // What the model is shown at each level, and at a blank.
        let mut cells: Vec<Option<&str>> =
            category.levels.iter().map(|level| Some(level.name.as_str())).chain([None]).collect();
        if let Some(dummy) = &variable.dummy {
            let marked = match dummy {
                Dummy::Level(level) => category.read(level).ok(),
                Dummy::Blank => Some(category.levels.len()),
            };
            cells = (0..cells.len())
                .map(|at| Some(if marked == Some(at) { "1" } else { "0" }))
                .collect();
        }
        let labels = match &variable.values {
            Values::Labels(labels) | Values::Mentioned(labels) => {
                Some(Category::named(labels.clone()))
            }
            Values::Numbers | Values::Codes(_) => None,
        };
        let value = |cell: Option<&str>| match (cell, &labels) {
            (None, _) => Ok(BLANK),
            (Some(cell), Some(labels)) => {
                Ok(labels.read(cell).map_or(UNKNOWN_LABEL, |at| at as f64))
            }
            (Some(cell), None) => number(cell).ok_or_else(|| ImportError::Column {
                name: variable.name.clone(),
                problem: format!("is a number to this model, and has the level “{cell}”"),
            }),
        };
        Ok(Self { input, by_level: Some(cells.into_iter().map(value).collect::<Result<_, _>>()?) })
    }

    fn feature(&self, feature: &Feature) -> Feature {
        let Some(by_level) = &self.by_level else {
            return Feature { input: self.input, ..feature.clone() };
        };
        let mut values: Vec<f64> =
            by_level.iter().map(|&x| transformed(&feature.transforms, x)).collect();
        values.pop_if(|blank| blank.is_nan());
        Feature {
            input: self.input,
            transforms: vec![Transform::Lookup(Bins::Levels(by_level.len() - 1), values)],
        }
    }

    /// A node that tests the input itself, for one that tests it after `transforms`.
    fn node(&self, node: &Node, transforms: &[Transform]) -> Node {
        let goes_right = |x: f64| node.sends_right(transformed(transforms, x));
        match &self.by_level {
            None => tree::test(self.input, tree::cuts_before(transforms, node.cuts()), goes_right),
            Some(values) => {
                let sides = values.iter().copied().map(goes_right).collect();
                Node::Split(self.input, Box::new((Bins::Levels(values.len() - 1), sides)))
            }
        }
    }
}

fn restate_term(term: &mut Term, places: &[Place]) -> Result<(), ImportError> {
    for dimension in 0..term.axes.len() {
        let axis = &term.axes[dimension];
        let Place { input, by_level } = &places[axis.input];
        if let Some(values) = by_level {
            let shape: Vec<usize> = term.axes.iter().map(Axis::bin_count).collect();
            let scores =
                ArrayViewD::from_shape(shape, &term.scores).map_err(ImportError::malformed)?;
            let picked: Vec<usize> = values.iter().map(|&value| axis.bin(value)).collect();
            term.scores = scores.select(Dimension(dimension), &picked).iter().copied().collect();
            term.axes[dimension].bins = Bins::Levels(values.len() - 1);
        }
        term.axes[dimension].input = *input;
    }
    Ok(())
}
