//! The effects of any members, by partial dependence (Friedman, Annals of Statistics 2001): each
//! background row is given each value of an input, and its log-odds is centred over those values.

use super::{Effects, Shape, step_starts};
use crate::calculator::Calculator;
use crate::math::mean;
use crate::model::background::ROWS;
use crate::predictor::instances::Rule;
use crate::predictor::log_odds::bounded;
use crate::predictor::{Predictor, Scale};

const MAX_STEPS: usize = 64;

impl Calculator {
    pub(super) fn partial_dependences(&self) -> Effects {
        let model = self.model();
        let mut cuts = vec![Vec::new(); model.inputs.len()];
        let mut is_smooth = vec![false; model.inputs.len()];
        for member in &model.members {
            member.for_each_cut(|input, cut| cuts[input].push(cut));
            for feature in &member.features() {
                is_smooth[feature.input] = true;
            }
        }
        let shape = |(index, mut cuts): (usize, Vec<f64>)| {
            let input = &model.inputs[index];
            if let Some(span) = input.as_number().filter(|_| is_smooth[index]).map(|n| n.span()) {
                let share = |point: usize| point as f64 / (MAX_STEPS - 1) as f64;
                let spread = (0..MAX_STEPS).map(|at| span.low + (span.high - span.low) * share(at));
                cuts = spread.map(|value| value.min(span.high)).collect();
            }
            self.dependence(index, step_starts(input, cuts, MAX_STEPS), is_smooth[index])
        };
        let shapes = cuts.into_iter().enumerate().map(shape).collect();
        Effects { are_terms: false, shapes, pairs: Vec::new() }
    }

    /// `values` ascend.
    fn dependence(&self, input: usize, values: Vec<f64>, is_smooth: bool) -> Shape {
        let model = self.model();
        let mut shares = vec![0.0; values.len()];
        for step in &model.joint.marginals[input] {
            shares[values[1..].partition_point(|&start| start <= step.value)] += step.share;
        }
        let rows = &model.background[..model.background.len().min(ROWS)];
        let mut effects = vec![vec![0.0; model.members.len()]; values.len()];
        let mut importance = 0.0;
        for row in rows {
            let mut scores = self.bounded_sweep(row, input, &values);
            for member in 0..model.members.len() {
                let centre: f64 = scores.iter().zip(&shares).map(|(at, p)| at[member] * p).sum();
                for (scores, effects) in scores.iter_mut().zip(&mut effects) {
                    scores[member] -= centre;
                    effects[member] += scores[member] / rows.len() as f64;
                }
            }
            let sizes = scores.into_iter().zip(&shares).map(|(at, share)| mean(at).abs() * share);
            importance += sizes.sum::<f64>() / rows.len() as f64;
        }
        let steps = values
            .into_iter()
            .zip(effects)
            .map(|(value, own)| self.effect(input, value, mean(own)));
        self.shape(input, importance, steps.collect(), is_smooth)
    }

    /// By value, then member.
    fn bounded_sweep(&self, row: &[f64], input: usize, values: &[f64]) -> Vec<Vec<f64>> {
        let mut scores = self.ensemble().sweep(row, input, values);
        for (index, member) in self.model().members.iter().enumerate() {
            if can_be_certain(member) {
                for row in &mut scores {
                    row[index] = bounded(row[index]);
                }
            }
        }
        scores
    }
}

/// Whether its risk is a share of patients, which can be 0 or 1.
fn can_be_certain(member: &Predictor) -> bool {
    match member {
        Predictor::Trees(trees) => trees.scale == Scale::Probability,
        Predictor::Instances(instances) => matches!(instances.rule, Rule::Vote(..)),
        Predictor::Stack(stack) => can_be_certain(&stack.combiner),
        _ => false,
    }
}
