//! The last step for any model: what stands in for the cohort, whose rows it must not hold.

use ndarray::{ArrayView1, ArrayView2, Axis, aview1};
use riskglass_core::math::mean;
use riskglass_core::model::imputer::{Imputer, filled};
use riskglass_core::model::joint::Joint;
use riskglass_core::model::{background, check_predictors};
use riskglass_core::{Card, Combine, Ensemble, Input, Model, ModelError, Platt, Predictor};

use crate::error::StudyError;

pub(crate) struct UnfinishedModel {
    pub inputs: Vec<Input>,
    pub imputer: Option<Imputer>,
    pub members: Vec<Predictor>,
    pub combine: Combine,
    pub calibrator: Option<Platt>,
}

impl UnfinishedModel {
    /// Gives the uncalibrated scores of any rows, blanks and all.
    pub fn scorer(&self) -> Result<impl Fn(ArrayView2<f64>) -> Vec<f64>, ModelError> {
        check_predictors(&self.inputs, &self.members)?;
        let ensemble = Ensemble::new(&self.members, self.combine);
        let fill =
            |row: ArrayView1<f64>| filled(&self.inputs, self.imputer.as_ref(), &row.to_vec());
        Ok(move |rows: ArrayView2<f64>| ensemble.scores_of(rows.rows().into_iter().map(fill)))
    }

    /// `rows` are the cohort's, with their blanks.
    pub fn assemble(
        self,
        rows: ArrayView2<f64>,
        threshold: f64,
        card: Card,
    ) -> Result<Model, StudyError> {
        let (joint, background) = {
            let (score, calibration) = (self.scorer()?, self.calibrator.unwrap_or(Platt::IDENTITY));
            let scores = score(rows);
            let cohort_risk = mean(scores.iter().map(|&score| calibration.risk(score)));
            let joint = Joint::fit(&self.inputs, rows, &scores);
            let risk = |row: &[f64]| calibration.risk(score(aview1(row).insert_axis(Axis(0)))[0]);
            let background = background::choose(&joint, risk, cohort_risk);
            (joint, background.unwrap_or_default())
        };
        let Self { inputs, imputer, members, combine, calibrator } = self;
        let model = Model {
            inputs,
            imputer,
            members,
            combine,
            calibrator,
            threshold,
            background,
            joint,
            uncertainty: None,
            card,
        };
        model.check()?;
        Ok(model)
    }
}
