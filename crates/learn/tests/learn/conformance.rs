//! What every learner must do, whatever its family.

use ndarray::{Array2, Axis};
use riskglass_core::input::Category;
use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::math::{mean, sigmoid};
use riskglass_core::model::check_predictors;
use riskglass_core::{Combine, Ensemble, Input, Kind, Predictor};
use riskglass_learn::{Data, Failure, Learn, Sample};
use riskglass_stats::{Prediction, auc};

/// An invented cohort: two numbers on unlike scales, a 0/1 flag, a category, and noise.
pub struct Cohort {
    pub inputs: Vec<Input>,
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
}

const WARD: usize = 3;
/// The last is held by no one.
const WARDS: usize = 6;

impl Cohort {
    pub fn new(count: usize, seed: u64) -> Self {
        let wards = Kind::Category(Category::named((0..WARDS).map(|level| level.to_string())));
        let mut inputs = ["age", "level", "flag", "ward", "noise"].map(Input::number).to_vec();
        inputs[WARD].kind = wards;
        for input in &mut inputs {
            input.fill = Some(0.0);
        }
        let (rng, mut rows, mut events) = (&mut seeded(seed, 0), Array2::zeros((0, 5)), Vec::new());
        for _ in 0..count {
            let [age, level, noise] = [(); 3].map(|()| normal(rng));
            let (flag, ward) = (f64::from(rng.random_bool(0.3)), rng.random_range(0..4_u32));
            let log_odds =
                1.8 * age - 1.2 * level + flag + [0.0, 1.5, -1.0, 0.5][ward as usize] - 1.5;
            events.push(rng.random_bool(sigmoid(log_odds)));
            let row = [60.0 + 15.0 * age, 0.002 * level, flag, ward.into(), noise];
            rows.push_row((&row).into()).unwrap();
        }
        Self { inputs, rows, events }
    }

    pub fn data(&self, weights: Option<&[f64]>) -> Result<Data, Failure> {
        let rows: Vec<usize> = (0..self.events.len()).collect();
        Data::new(
            &self.inputs,
            self.rows.view(),
            Sample { rows: &rows, events: &self.events, weights },
        )
    }

    /// Also checks that a model file would take the predictor, and give it back the same.
    fn fit(&self, learner: &impl Learn, weights: Option<&[f64]>) -> Predictor {
        let predictor = learner.fit(&self.data(weights).unwrap(), 7).unwrap().predictor;
        check_predictors(&self.inputs, std::slice::from_ref(&predictor)).unwrap();
        let stored = rmp_serde::to_vec_named(&predictor).unwrap();
        assert_eq!(rmp_serde::from_slice::<Predictor>(&stored).unwrap(), predictor);
        predictor
    }

    /// Also checks that the calculator's engine agrees with the predictor's definition.
    pub fn risks(&self, predictor: &Predictor) -> Vec<f64> {
        let ensemble = Ensemble::new(std::slice::from_ref(predictor), Combine::Mean);
        // The engine measures stored rows in `f32`, and their definition does so in `f64`.
        let tolerance = if predictor.holds_patients() { 1e-4 } else { 1e-6 };
        let risk = |row: Vec<f64>| {
            let score = predictor.log_odds(&row);
            let gap = (sigmoid(ensemble.score(&row)) - sigmoid(score)).abs();
            assert!(score.is_finite() && gap < tolerance, "{score} is off by a risk of {gap}");
            sigmoid(score)
        };
        self.rows.rows().into_iter().map(|row| risk(row.to_vec())).collect()
    }

    pub fn auc(&self, predictor: &Predictor) -> f64 {
        let pairs = self.risks(predictor).into_iter().zip(&self.events);
        auc(&pairs.map(|(risk, &event)| Prediction::new(risk, event, 0.5)).collect::<Vec<_>>())
    }
}

pub fn check(learner: &impl Learn) {
    learner.check().unwrap();
    learns_and_repeats_itself(learner);
    heeds_weights(learner);
    ignores_constant_columns(learner);
    survives_separation(learner);
    survives_rare_levels_and_few_rows(learner);
}

fn learns_and_repeats_itself(learner: &impl Learn) {
    let (training, test) = (Cohort::new(500, 1), Cohort::new(1000, 2));
    let predictor = training.fit(learner, None);
    assert!(test.auc(&predictor) > 0.78, "AUC {}", test.auc(&predictor));
    assert_eq!(predictor, training.fit(learner, None));
}

fn heeds_weights(learner: &impl Learn) {
    // The second half has every outcome reversed, and next to no weight.
    let (mut training, test) = (Cohort::new(800, 3), Cohort::new(1000, 4));
    for event in &mut training.events[400..] {
        *event = !*event;
    }
    let weights: Vec<f64> = (0..800).map(|row| if row < 400 { 1.0 } else { 0.01 }).collect();
    let auc = test.auc(&training.fit(learner, Some(&weights)));
    assert!(auc > 0.72, "AUC {auc} with weights");
}

fn ignores_constant_columns(learner: &impl Learn) {
    let (mut training, mut test) = (Cohort::new(300, 5), Cohort::new(50, 6));
    training.rows.column_mut(4).fill(0.1);
    let predictor = training.fit(learner, None);
    let risks = test.risks(&predictor);
    test.rows.column_mut(4).fill(1e6);
    assert_eq!(risks, test.risks(&predictor));

    training.rows.fill(1.0);
    let risks = test.risks(&training.fit(learner, None));
    assert!(risks.iter().all(|risk| (risk - mean(risks.iter().copied())).abs() < 1e-9));
}

fn survives_separation(learner: &impl Learn) {
    let mut cohort = Cohort::new(300, 7);
    for (age, &event) in cohort.rows.column_mut(0).iter_mut().zip(&cohort.events) {
        *age += if event { 200.0 } else { 0.0 };
    }
    assert!(cohort.auc(&cohort.fit(learner, None)) > 0.98);
}

fn survives_rare_levels_and_few_rows(learner: &impl Learn) {
    let (mut training, mut test) = (Cohort::new(300, 8), Cohort::new(60, 9));
    training.rows[[0, WARD]] = 4.0;
    for (ward, level) in test.rows.column_mut(WARD).iter_mut().zip((0..WARDS).cycle()) {
        *ward = level as f64;
    }
    assert!(test.auc(&training.fit(learner, None)) > 0.6);

    // One event among four rows.
    (training.rows, training.events) =
        (training.rows.select(Axis(0), &[0, 1, 2, 3]), vec![false, true, false, false]);
    assert_eq!(test.risks(&training.fit(learner, None)).len(), 60);
}

#[test]
fn no_learner_is_given_one_class() {
    let cohort = Cohort::new(100, 1);
    let weights: Vec<f64> = cohort.events.iter().map(|&event| f64::from(event)).collect();
    assert_eq!(cohort.data(Some(&weights)).err(), Some(Failure::OneClass));
}

#[test]
fn the_ebm_conforms() {
    check(&riskglass_learn::learners::ebm::Settings::default());
}
