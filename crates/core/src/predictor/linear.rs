//! A logistic model: log-odds = intercept + Σ coefficient × the product of some features.

use serde::{Deserialize, Serialize};

use super::feature::{Feature, MAX_WEIGHT};
use crate::math::distinct;

pub const MAX_FACTORS: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub intercept: f64,
    pub terms: Vec<Product>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Product {
    pub coefficient: f64,
    /// One, or several for an interaction.
    pub factors: Vec<Feature>,
}

impl Product {
    /// Ascending.
    pub fn inputs(&self) -> Vec<usize> {
        distinct(self.factors.iter().map(|factor| factor.input))
    }

    pub fn score(&self, row: &[f64]) -> f64 {
        self.factors.iter().fold(self.coefficient, |product, factor| product * factor.value(row))
    }
}

impl Linear {
    pub fn constant(intercept: f64) -> Self {
        Self { intercept, terms: Vec::new() }
    }

    pub fn of(feature: Feature) -> Self {
        Self { intercept: 0.0, terms: vec![Product { coefficient: 1.0, factors: vec![feature] }] }
    }

    /// Adds `factor` times `other`, and gathers like terms.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.intercept += factor * other.intercept;
        for term in &other.terms {
            let coefficient = factor * term.coefficient;
            match self.terms.iter_mut().find(|own| own.factors == term.factors) {
                Some(own) => own.coefficient += coefficient,
                None => self.terms.push(Product { coefficient, factors: term.factors.clone() }),
            }
        }
    }

    /// The product, multiplied out.
    pub fn times(&self, other: &Self) -> Self {
        let with_intercept = |linear: &Self| {
            [&[Product { coefficient: linear.intercept, factors: Vec::new() }], &linear.terms[..]]
                .concat()
        };
        let (own, others) = (with_intercept(self), with_intercept(other));
        let pairs = own.iter().flat_map(|a| others.iter().map(move |b| (a, b))).skip(1);
        let product = |(a, b): (&Product, &Product)| Product {
            coefficient: a.coefficient * b.coefficient,
            factors: [&a.factors[..], &b.factors].concat(),
        };
        let terms = pairs.map(product).filter(|term| term.coefficient != 0.0).collect();
        Self { intercept: self.intercept * other.intercept, terms }
    }

    /// The terms that read this input and no other.
    pub fn main_effect(&self, input: usize) -> Self {
        let own = self.terms.iter().filter(|term| term.inputs() == [input]);
        Self { intercept: 0.0, terms: own.cloned().collect() }
    }

    pub fn has_interactions(&self) -> bool {
        self.terms.iter().any(|term| term.inputs().len() > 1)
    }

    pub fn log_odds(&self, row: &[f64]) -> f64 {
        self.intercept + self.terms.iter().map(|term| term.score(row)).sum::<f64>()
    }

    pub(crate) fn check(&self, input_count: usize) -> Result<(), String> {
        let fits = |term: &Product| {
            term.coefficient.abs() <= MAX_WEIGHT
                && term.factors.len() <= MAX_FACTORS
                && term.factors.iter().all(|factor| factor.is_sound(input_count))
        };
        match self.terms.iter().position(|term| !fits(term)) {
            Some(index) => Err(format!("term {} is malformed", index + 1)),
            None if self.intercept.abs() <= MAX_WEIGHT => Ok(()),
            None => Err("the intercept is out of range".into()),
        }
    }
}
