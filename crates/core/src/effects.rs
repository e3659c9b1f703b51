//! What an ensemble has learnt, read from its members' own terms, in log-odds before calibration.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ebm::{Bins, Term};
use crate::input::filled;
use crate::joint::Step;
use crate::math::{mean, quantile, sorted};
use crate::{BLANK, Calculator, Kind, Predictor, Range};

/// Synthetic patients that importances are averaged over.
const PATIENTS: usize = 400;
const MAX_STEPS: usize = 128;
const DENSITY_BINS: usize = 20;
const MAX_PAIRS: usize = 6;
const PAIR_CELLS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    /// One per input.
    pub shapes: Vec<Shape>,
    /// The most important first.
    pub pairs: Vec<Pair>,
}

/// One input's main effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The mean absolute effect, with an equal share of each interaction that the input is in.
    pub importance: f64,
    /// A level each, or stretches of a number's span from their lower ends.
    pub steps: Vec<Effect>,
    /// The share of patients at each level, or in equal parts of the span.
    pub density: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub value: f64,
    pub mean: f64,
    /// Holds 90% of the members.
    pub members: Range,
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

/// The terms on one set of inputs, each with its member.
type Terms<'a> = Vec<(usize, &'a Term)>;

impl Calculator {
    pub fn effects(&self) -> Effects {
        let model = self.model();
        let mut by_inputs: BTreeMap<Vec<usize>, Terms> = BTreeMap::new();
        for (member, Predictor::Ebm(ebm)) in model.members.iter().enumerate() {
            for term in &ebm.terms {
                let mut inputs: Vec<usize> = term.axes.iter().map(|axis| axis.input).collect();
                inputs.sort_unstable();
                by_inputs.entry(inputs).or_default().push((member, term));
            }
        }
        let patients = self.synthetic_patients(PATIENTS);
        let mut importances = vec![0.0; model.inputs.len()];
        let mut pairs = Vec::new();
        for (inputs, terms) in &by_inputs {
            let importance =
                mean(patients.iter().map(|row| mean(self.by_member(terms, row)).abs()));
            inputs.iter().for_each(|&input| importances[input] += importance / inputs.len() as f64);
            if let [first, second] = inputs[..] {
                pairs.push((importance, [first, second], terms));
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shape = |(input, importance)| {
            self.shape(input, importance, by_inputs.get(&vec![input]).unwrap_or(&Vec::new()))
        };
        Effects {
            shapes: importances.into_iter().enumerate().map(shape).collect(),
            pairs: pairs
                .into_iter()
                .take(MAX_PAIRS)
                .map(|(_, inputs, terms)| self.pair(inputs, terms))
                .collect(),
        }
    }

    /// One member's intercept, and each of its terms' inputs and score. They add up to its log-odds.
    pub fn member_terms(&self, member: usize, row: &[f64]) -> (f64, Vec<(Vec<usize>, f64)>) {
        let (Predictor::Ebm(ebm), row) =
            (&self.model().members[member], filled(&self.model().inputs, row));
        let term =
            |term: &Term| (term.axes.iter().map(|axis| axis.input).collect(), term.score(&row));
        (ebm.intercept, ebm.terms.iter().map(term).collect())
    }

    fn by_member(&self, terms: &Terms, row: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.model().members.len()];
        terms.iter().for_each(|(member, term)| scores[*member] += term.score(row));
        scores
    }

    fn shape(&self, input: usize, importance: f64, terms: &Terms) -> Shape {
        let marginal = &self.model().joint.marginals[input];
        let (values, bins, place): (Vec<f64>, usize, &dyn Fn(f64) -> f64) =
            match &self.model().inputs[input].kind {
                Kind::Category(category) => {
                    (category.values(), category.levels.len(), &|level| level)
                }
                Kind::Number(number) => {
                    let Range { low, high } = number.span();
                    // Just short of the bin count, so that the span's upper end is in the last bin.
                    (step_starts(terms, low, high), DENSITY_BINS, &move |value| {
                        (value - low) / (high - low) * (DENSITY_BINS as f64 - 1e-9)
                    })
                }
            };
        let mut density = vec![0.0; bins];
        for step in marginal.iter().filter(|step| (0.0..bins as f64).contains(&place(step.value))) {
            density[place(step.value) as usize] += step.share;
        }
        let mut row = vec![BLANK; self.model().inputs.len()];
        let effect = |value: f64| {
            row[input] = value;
            let scores = sorted(self.by_member(terms, &row));
            let members = Range { low: quantile(&scores, 0.05), high: quantile(&scores, 0.95) };
            Effect { value, mean: mean(scores), members }
        };
        Shape { importance, steps: values.into_iter().map(effect).collect(), density }
    }

    fn pair(&self, inputs: [usize; 2], terms: &Terms) -> Pair {
        let values = inputs.map(|input| match &self.model().inputs[input].kind {
            Kind::Category(category) => category.values(),
            Kind::Number(_) => quantiles(&self.model().joint.marginals[input]),
        });
        let mut row = vec![BLANK; self.model().inputs.len()];
        let mut score = |first: f64, second: f64| {
            (row[inputs[0]], row[inputs[1]]) = (first, second);
            mean(self.by_member(terms, &row))
        };
        let scores = values[0]
            .iter()
            .map(|&first| values[1].iter().map(|&second| score(first, second)).collect())
            .collect();
        Pair { inputs, members: terms.chunk_by(|a, b| a.0 == b.0).count(), values, scores }
    }
}

/// `low`, and the terms' cuts above it up to `high`, thinned if there are very many.
fn step_starts(terms: &Terms, low: f64, high: f64) -> Vec<f64> {
    let cuts = terms.iter().flat_map(|(_, term)| match &term.axes[0].bins {
        Bins::Cuts(cuts) => cuts.as_slice(),
        Bins::Levels(_) => &[],
    });
    let mut starts = sorted(cuts.copied().filter(|&cut| cut > low && cut <= high).chain([low]));
    starts.dedup();
    starts.iter().copied().step_by(starts.len().div_ceil(MAX_STEPS)).collect()
}

/// Every value of an input that has few, or else evenly spaced quantiles.
fn quantiles(marginal: &[Step]) -> Vec<f64> {
    let (mut below, mut values) = (0.0, Vec::new());
    for step in marginal {
        let cells_below = |share: f64| (share * PAIR_CELLS as f64).round();
        if marginal.len() <= PAIR_CELLS + 2 || cells_below(below + step.share) > cells_below(below)
        {
            values.push(step.value);
        }
        below += step.share;
    }
    values
}
