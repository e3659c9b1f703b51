//! The smooth fit on the chosen inputs, from which every member is boosted.
//!
//! Inputs are chosen partly by luck, so a fit on them alone would overstate their effects. Where
//! other candidates were left out, the start instead imitates the risks of a fit that has those too.

use serde::{Deserialize, Serialize};

use super::basis::{Basis, Flexibility};
use super::constrain::constrained;
use super::fit::Fit;
use super::forward::shortlist;
use super::products::{self, Products};
use super::{Additive, Curve, Inputs, Outcomes, pairs};
use crate::data::constraint::Constraint;

/// Risks have been shrunk already, so imitating them takes this many times the variances.
const IMITATION_VARIANCE: f64 = 4.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub smooth: Additive,
    /// By input. A U's range is just its lowest point.
    pub constraints: Vec<Option<Constraint>>,
    /// Those that are to be boosted, the best first.
    pub pairs: Vec<[usize; 2]>,
    pub products: Products,
}

impl Start {
    /// Each training row's log-odds.
    pub fn scores(&self, inputs: Inputs) -> Vec<f64> {
        let effects = |curves: &[Curve]| -> Vec<Vec<f64>> {
            curves.iter().enumerate().map(|(input, curve)| inputs.effects(input, curve)).collect()
        };
        let (shapes, factors) = (effects(&self.smooth.shapes), effects(&self.products.factors));
        let score = |row: usize| {
            let products = self
                .products
                .terms
                .iter()
                .map(|&([a, b], by)| by * factors[a][row] * factors[b][row]);
            self.smooth.intercept
                + shapes.iter().map(|effects| effects[row]).chain(products).sum::<f64>()
        };
        (0..inputs.rows.nrows()).map(score).collect()
    }
}

pub struct Started {
    pub start: Start,
    /// The start before any products.
    pub additive: Additive,
    /// The fit that was imitated, if there was one, and which of the others follow the chosen
    /// inputs in it.
    pub with_others: Option<(Additive, Vec<usize>)>,
}

/// It has at most `max_pairs` pairs and products together.
pub fn start(chosen: Inputs, others: Inputs, outcomes: &Outcomes, max_pairs: usize) -> Started {
    let bases = chosen.bases(Flexibility::for_inputs(chosen.inputs.len()));
    let other_bases = others.bases(Flexibility::Coarse);
    let listed = shortlist(&other_bases, outcomes, 0);
    let all: Vec<&Basis> = bases.iter().chain(listed.iter().map(|&at| &other_bases[at])).collect();

    let mut fit = Fit::new(all, outcomes);
    let inputs: Vec<usize> = (0..bases.len()).collect();
    let scores = fit.scores.clone();
    let earned = pairs::earned(&chosen, &inputs, outcomes, &scores);
    let mut with_others = None;
    if !listed.is_empty() {
        with_others = Some((fit.additive(&constrained(&fit, chosen.constraints).0), listed));
        let imitated = outcomes.imitating(&fit.scores);
        fit = fit.refit(bases.len(), IMITATION_VARIANCE, &imitated);
    }
    let (coefficients, constraints) = constrained(&fit, chosen.constraints);
    let pairs: Vec<_> = earned.into_iter().map(|(pair, _)| pair).take(max_pairs).collect();
    let additive = fit.additive(&coefficients);
    let mut smooth = additive.clone();
    let products =
        products::earned(&mut smooth, chosen, outcomes, &scores, max_pairs - pairs.len());
    Started { start: Start { smooth, constraints, pairs, products }, additive, with_others }
}
