//! The effects of EBMs, read from their own terms.

use std::collections::BTreeMap;

use super::{Effect, Effects, Pair, step_starts};
use crate::calculator::Calculator;
use crate::input::{BLANK, Kind};
use crate::math::{distinct, mean};
use crate::model::joint::Step;
use crate::predictor::ebm::{Ebm, Term};

/// Synthetic patients that importances are averaged over.
const PATIENTS: usize = 400;
const MAX_STEPS: usize = 128;
const MAX_PAIRS: usize = 6;
const PAIR_CELLS: usize = 10;

/// The terms on one set of inputs, each with its member.
type Terms<'a> = Vec<(usize, &'a Term)>;

impl Calculator {
    pub(super) fn effects_of_terms(&self, members: &[&Ebm]) -> Effects {
        let mut by_inputs: BTreeMap<Vec<usize>, Terms> = BTreeMap::new();
        for (member, ebm) in members.iter().enumerate() {
            for term in &ebm.terms {
                let inputs = distinct(term.axes.iter().map(|axis| axis.input));
                by_inputs.entry(inputs).or_default().push((member, term));
            }
        }
        let patients = self.synthetic_patients(PATIENTS);
        let mut importances = vec![0.0; self.model().inputs.len()];
        let mut pairs = Vec::new();
        for (inputs, terms) in &by_inputs {
            let importance =
                mean(patients.iter().map(|row| mean(self.by_member(terms, row)).abs()));
            for &input in inputs {
                importances[input] += importance / inputs.len() as f64;
            }
            if let [first, second] = inputs[..] {
                pairs.push((importance, [first, second], terms));
            }
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let shape = |(input, importance)| {
            let steps = self.steps(input, by_inputs.get(&vec![input]).unwrap_or(&Vec::new()));
            self.shape(input, importance, steps, false)
        };
        Effects {
            are_terms: true,
            shapes: importances.into_iter().enumerate().map(shape).collect(),
            pairs: pairs
                .into_iter()
                .take(MAX_PAIRS)
                .map(|(_, inputs, terms)| self.pair(inputs, terms))
                .collect(),
        }
    }

    fn by_member(&self, terms: &Terms, row: &[f64]) -> Vec<f64> {
        let mut scores = vec![0.0; self.model().members.len()];
        for (member, term) in terms {
            scores[*member] += term.score(row);
        }
        scores
    }

    fn steps(&self, input: usize, terms: &Terms) -> Vec<Effect> {
        let cuts = terms.iter().flat_map(|(_, term)| term.axes[0].bins.cuts()).copied().collect();
        let mut row = vec![BLANK; self.model().inputs.len()];
        let effect = |value: f64| {
            row[input] = value;
            self.effect(input, value, mean(self.by_member(terms, &row)))
        };
        step_starts(&self.model().inputs[input], cuts, MAX_STEPS).into_iter().map(effect).collect()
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
