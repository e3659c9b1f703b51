//! What the tests of logistic models, naive Bayes, networks and resampling share.
//! `tests/fixtures/make_smooth.py` makes the fixture.

use ndarray::{Array2, aview1};
use riskglass_core::input::Category;
use riskglass_core::math::random::{normal, seeded};
use riskglass_core::model::check_predictors;
use riskglass_core::{Input, Kind};
use riskglass_learn::{Data, Learn, Learnt};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::conformance::Cohort;

pub fn fixture<T: DeserializeOwned>(key: &str) -> T {
    let all: Value =
        serde_json::from_str(include_str!("../../../../tests/fixtures/smooth.json")).unwrap();
    T::deserialize(&all[key]).unwrap()
}

/// Four numbers, of which two are nearly the same, then a 0/1 flag and a category.
pub fn fixture_cohort() -> Cohort {
    let mut cohort = numbers(fixture::<Vec<[f64; 6]>>("rows").into(), fixture("events"));
    cohort.inputs[5].kind = Kind::Category(Category::named(["a", "b", "c", "d"].map(String::from)));
    cohort
}

pub fn numbers(rows: Array2<f64>, events: Vec<bool>) -> Cohort {
    let input = |at| Input { fill: Some(0.0), ..Input::number(&format!("x{at}")) };
    Cohort { inputs: (0..rows.ncols()).map(input).collect(), rows, events }
}

/// Independent normal numbers, and the outcome that `event` gives each row.
pub fn normals(shape: (usize, usize), seed: u64, event: impl Fn(&[f64]) -> bool) -> Cohort {
    let rng = &mut seeded(seed, 0);
    let rows = Array2::from_shape_simple_fn(shape, || normal(rng));
    let events = rows.rows().into_iter().map(|row| event(&row.to_vec())).collect();
    numbers(rows, events)
}

pub fn fit(learner: &impl Learn, cohort: &Cohort) -> Learnt {
    let learnt = learner.fit(&cohort.data(None).unwrap(), 0).unwrap();
    check_predictors(&cohort.inputs, std::slice::from_ref(&learnt.predictor)).unwrap();
    learnt
}

/// Fits the fixture's weighted rows, and compares the log-odds of the first few.
pub fn assert_scores(learner: &impl Learn, expected: &[f64], tolerance: f64) -> Learnt {
    let data: Data = fixture_cohort().data(Some(&fixture::<Vec<f64>>("weights"))).unwrap();
    let learnt = learner.fit(&data, 0).unwrap();
    let score = |row| learnt.predictor.log_odds(&data.rows.row(row).to_vec());
    let errors = &aview1(expected) - &aview1(&(0..expected.len()).map(score).collect::<Vec<_>>());
    assert!(errors.iter().all(|error| error.abs() < tolerance), "{errors}");
    assert_eq!(learnt.doubt, None);
    learnt
}

pub fn survives_huge_values_and_many_inputs(learner: &impl Learn) {
    let mut cohort = normals((200, 3), 1, |row| row[0] > 0.5);
    cohort.rows.column_mut(0).mapv_inplace(|x| x * 1e300);
    cohort.rows[[0, 1]] = 1e300;
    cohort.rows.column_mut(2).mapv_inplace(|x| f64::MAX.copysign(x + 1.0));
    assert!(cohort.auc(&fit(learner, &cohort).predictor) > 0.9);

    let wide = normals((40, 1000), 2, |row| row[999] > 0.5);
    assert!(wide.auc(&fit(learner, &wide).predictor) > 0.9);
}
