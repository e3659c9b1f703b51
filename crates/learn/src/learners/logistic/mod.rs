//! Logistic regression on the standardised features. It minimises
//!
//! Σ weight × log loss + penalty / c,
//!
//! where the penalty is ½ Σ β² for the ridge (le Cessie and van Houwelingen, Appl Stat 1992) and
//! Σ |β| for the lasso (Tibshirani, JRSS B 1996). So `c` is scikit-learn's `C`. Unlike liblinear's,
//! the intercept is never penalised.

mod boost;
mod least_squares;
mod newton;

use riskglass_core::Predictor;
use riskglass_core::math::by_magnitude;
use riskglass_core::predictor::feature::{Feature, MAX_WEIGHT};
use riskglass_core::predictor::linear::{Linear, Product};
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use crate::data::Data;
use crate::data::batch::{Batch, mean_weight};
use crate::error::{Failure, OutOfRange, Setting};
pub use boost::Boosted;
use least_squares::Penalty;

/// The plain fit has the first of these ridges and then the second, in patients' worth of evidence
/// for no effect. Both are too weak to matter wherever the likelihood has a maximum.
const FAINT_RIDGES: [f64; 2] = [1e-2, 1e-4];
/// If a row's log-odds moves this far between them, only the ridge was holding it.
const RUNAWAY: f32 = 2.0;

/// Maximum likelihood. Where there is no maximum, it stays finite and says why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plain {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ridge {
    /// The smaller it is, the more the coefficients shrink.
    pub c: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lasso {
    /// The smaller it is, the fewer features are kept.
    pub c: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { c: 1.0 }
    }
}

impl Default for Lasso {
    fn default() -> Self {
        Self { c: 0.1 }
    }
}

impl Learn for Plain {
    fn check(&self) -> Result<(), OutOfRange> {
        Ok(())
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        let [firmer, fainter] = FAINT_RIDGES.map(|ridge| Penalty { ridge, lasso: 0.0 });
        let mut fit = Fit::new(data);
        fit.minimise(firmer);
        let (scores, slopes) = (fit.scores.clone(), fit.slopes.clone());
        let mut doubt = fit.minimise(fainter);
        let has_run_away = |row: usize| (fit.scores[row] - scores[row]).abs() > RUNAWAY;
        if (0..data.events.len()).any(has_run_away) {
            let moves: Vec<f64> = fit.slopes.iter().zip(slopes).map(|(a, b)| a - b).collect();
            let input = &data.inputs[data.design().features[by_magnitude(&moves)[0]].input];
            doubt = Some(format!(
                "separation: “{}”, alone or with other inputs, makes some outcomes certain",
                input.label
            ));
        }
        fit.learnt(data, doubt)
    }
}

impl Learn for Ridge {
    fn check(&self) -> Result<(), OutOfRange> {
        check_c(self.c)
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        penalised(data, Penalty { ridge: 1.0 / self.c / mean_weight(data), lasso: 0.0 })
    }
}

impl Learn for Lasso {
    fn check(&self) -> Result<(), OutOfRange> {
        check_c(self.c)
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        penalised(data, Penalty { ridge: 0.0, lasso: 1.0 / self.c / mean_weight(data) })
    }
}

fn check_c(c: f64) -> Result<(), OutOfRange> {
    OutOfRange::check(&[Setting::new("c", c, 1e-6..=1e4)])
}

fn penalised(data: &Data, penalty: Penalty) -> Result<Learnt, Failure> {
    let mut fit = Fit::new(data);
    let doubt = fit.minimise(penalty);
    fit.learnt(data, doubt)
}

/// A model in the course of being fitted.
struct Fit {
    rows: Batch,
    intercept: f64,
    /// By feature.
    slopes: Vec<f64>,
    /// Each row's log-odds, in step with the coefficients.
    scores: Vec<f32>,
}

impl Fit {
    /// It starts by giving everyone the prevalence.
    fn new(data: &Data) -> Self {
        let rows = Batch::new(data, 0..data.events.len(), mean_weight(data));
        let [without, with] = data.class_weights().map(libm::log);
        Self {
            intercept: with - without,
            slopes: vec![0.0; rows.features.count()],
            scores: vec![(with - without) as f32; rows.height()],
            rows,
        }
    }

    fn learnt(self, data: &Data, doubt: Option<String>) -> Result<Learnt, Failure> {
        if !self.slopes.iter().chain([&self.intercept]).all(|x| x.abs() <= MAX_WEIGHT) {
            return Err(Failure::Diverged);
        }
        let term = |(coefficient, feature): (f64, &Feature)| {
            (coefficient != 0.0).then(|| Product { coefficient, factors: vec![feature.clone()] })
        };
        let terms = self.slopes.into_iter().zip(&data.design().features).filter_map(term).collect();
        let predictor = Predictor::Linear(Linear { intercept: self.intercept, terms });
        Ok(Learnt::new(predictor, doubt))
    }
}
