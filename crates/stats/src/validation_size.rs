//! The patients needed for a precise external validation (Riley et al., Stat Med 2021;40:4230-51 and
//! BMJ 2024;384:e074821).

use riskglass_core::math::logit;
use serde::{Deserialize, Serialize};

use crate::interval::square;
use crate::measures::MIN_RISK;

/// The widths of the 95% intervals that are aimed at.
pub const AUC_WIDTH: f64 = 0.1;
pub const RATIO_WIDTH: f64 = 0.2;
pub const SLOPE_WIDTH: f64 = 0.3;

/// For each measure to reach its width.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatientsNeeded {
    pub auc: usize,
    pub observed_expected: usize,
    /// With none, the risks do not vary.
    pub calibration_slope: Option<usize>,
}

impl PatientsNeeded {
    /// As in the papers, the `risks` are taken to be calibrated.
    pub fn new(prevalence: f64, auc: f64, risks: &[f64]) -> Self {
        let variance = |width: f64| square(width / (2.0 * 1.96));

        // Newcombe's variance of the AUC is (a + b n) / n², which is solved for n.
        let shape = (1.0 - auc) / (2.0 - auc) + auc / (1.0 + auc);
        let scale = auc * (1.0 - auc) / (prevalence * (1.0 - prevalence) * variance(AUC_WIDTH));
        let (a, b) = (scale * (1.0 - shape), scale * shape / 2.0);

        let information = |power: f64| {
            let part = |&risk: &f64| {
                risk * (1.0 - risk) * libm::pow(logit(risk.clamp(MIN_RISK, 1.0 - MIN_RISK)), power)
            };
            risks.iter().map(part).sum::<f64>() / risks.len() as f64
        };
        let of_slope = information(2.0) - square(information(1.0)) / information(0.0);
        Self {
            auc: (b / 2.0 + (square(b / 2.0) + a).sqrt()).ceil() as usize,
            observed_expected: ((1.0 - prevalence)
                / prevalence
                / variance(2.0 * libm::asinh(RATIO_WIDTH / 2.0)))
            .ceil() as usize,
            calibration_slope: (of_slope > 1e-9)
                .then(|| (1.0 / (of_slope * variance(SLOPE_WIDTH))).ceil() as usize),
        }
    }

    pub fn most(self) -> usize {
        self.auc.max(self.observed_expected).max(self.calibration_slope.unwrap_or(0))
    }
}
