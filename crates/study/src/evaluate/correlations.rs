//! A matrix of correlations, among inputs or among models' scores.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correlations {
    pub names: Vec<String>,
    pub matrix: Vec<Vec<f64>>,
}
