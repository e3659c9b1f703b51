//! What a model has learnt about each input and pair, in log-odds before calibration, for the Model page.

mod dependence;
mod terms;

use serde::{Deserialize, Serialize};

use crate::calculator::Calculator;
use crate::engine::Ensemble;
use crate::explain::Explainer;
use crate::input::{Input, Kind};
use crate::math::{Range, Z_90, sorted};
use crate::model::Platt;
use crate::predictor::ebm::Term;
use crate::predictor::{Predictor, Scale};

const DENSITY_BINS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    /// Whether the shapes are the members' own terms. If not, they are partial dependences.
    pub are_terms: bool,
    /// One per input.
    pub shapes: Vec<Shape>,
    /// The most important first.
    pub pairs: Vec<Pair>,
}

/// One input's main effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The mean absolute effect, interactions included.
    pub importance: f64,
    /// A level each, or stretches of a number's span from their lower ends.
    pub steps: Vec<Effect>,
    /// Whether the steps are points on a curve instead.
    pub is_smooth: bool,
    /// The share of patients at each level, or in equal parts of the span.
    pub density: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub value: f64,
    pub mean: f64,
    /// The 90% range from the cohort's size, if the model records that doubt.
    pub band: Option<Range>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub inputs: [usize; 2],
    /// How many members have the pair.
    pub members: usize,
    /// For each input, its levels or some of its quantiles.
    pub values: [Vec<f64>; 2],
    /// The mean over all members, by the first input's value and then the second's.
    pub scores: Vec<Vec<f64>>,
}

/// One member's log-odds for a patient, as a base and parts that add up to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    /// Whether these are an EBM's intercept and terms. If not, they are Shapley values.
    pub are_terms: bool,
    pub base: f64,
    /// Each part's inputs and size.
    pub parts: Vec<(Vec<usize>, f64)>,
    /// One per part, if they were sampled.
    pub standard_errors: Option<Vec<f64>>,
}

impl Calculator {
    pub fn effects(&self) -> Effects {
        match self.model().members.iter().map(Predictor::as_ebm).collect::<Option<Vec<_>>>() {
            Some(ebms) => self.effects_of_terms(&ebms),
            None => self.partial_dependences(),
        }
    }

    pub fn breakdown(&self, member: usize, row: &[f64]) -> Breakdown {
        let model = self.model();
        if let Some(ebm) = model.members[member].as_ebm() {
            let row = model.filled(row);
            let part =
                |term: &Term| (term.axes.iter().map(|axis| axis.input).collect(), term.score(&row));
            let parts = ebm.terms.iter().map(part).collect();
            return Breakdown {
                are_terms: true,
                base: ebm.intercept,
                parts,
                standard_errors: None,
            };
        }
        let alone = Ensemble::new(&model.members[member..=member], model.combine);
        let explanation =
            Explainer::new(model, &alone, Platt::IDENTITY, &model.background, Scale::LogOdds)
                .explain(row, None);
        Breakdown {
            are_terms: false,
            base: explanation.base,
            parts: (0..).zip(explanation.values).map(|(input, size)| (vec![input], size)).collect(),
            standard_errors: explanation.standard_errors,
        }
    }

    fn effect(&self, input: usize, value: f64, mean: f64) -> Effect {
        let band = self.shape_variance(input, value).map(|variance| {
            // Errors are those of the calibrated log-odds, and shapes come before calibration.
            let error = variance.sqrt() / self.model().calibration().slope;
            Range { low: mean - Z_90 * error, high: mean + Z_90 * error }
        });
        Effect { value, mean, band }
    }

    fn shape(&self, input: usize, importance: f64, steps: Vec<Effect>, is_smooth: bool) -> Shape {
        let (bins, place): (usize, &dyn Fn(f64) -> f64) = match &self.model().inputs[input].kind {
            Kind::Category(category) => (category.levels.len(), &|level| level),
            Kind::Number(number) => {
                let Range { low, high } = number.span();
                // Just short of the bin count, so that the span's upper end is in the last bin.
                (DENSITY_BINS, &move |x| (x - low) / (high - low) * (DENSITY_BINS as f64 - 1e-9))
            }
        };
        let mut density = vec![0.0; bins];
        let marginal = &self.model().joint.marginals[input];
        for step in marginal.iter().filter(|step| (0.0..bins as f64).contains(&place(step.value))) {
            density[place(step.value) as usize] += step.share;
        }
        Shape { importance, steps, is_smooth, density }
    }
}

/// A category's levels, or the start of a number's span and the cuts within it, thinned to `most`.
fn step_starts(input: &Input, cuts: Vec<f64>, most: usize) -> Vec<f64> {
    let Range { low, high } = match &input.kind {
        Kind::Category(category) => return category.values(),
        Kind::Number(number) => number.span(),
    };
    let mut starts = sorted(cuts.into_iter().filter(|&cut| cut > low && cut <= high).chain([low]));
    starts.dedup();
    starts.iter().copied().step_by(starts.len().div_ceil(most)).collect()
}
