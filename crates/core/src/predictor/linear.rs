//! A logistic model: log-odds = intercept + Σ coefficient × the product of some features.

use serde::{Deserialize, Serialize};

use super::feature::{Feature, MAX_WEIGHT};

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
    pub fn score(&self, row: &[f64]) -> f64 {
        self.factors.iter().fold(self.coefficient, |product, factor| product * factor.value(row))
    }
}

impl Linear {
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
