use std::collections::BTreeMap;

use ndarray::Array2;
use riskglass_core::math::mean;
use riskglass_core::model::check_predictors;
use riskglass_core::predictor::trees::Node;
use riskglass_core::{Input, Predictor};
use riskglass_learn::Learn;
use riskglass_learn::learners::tree::{
    AdaBoost, Bagging, BoostedForest, Cart, DepthWise, GradientBoosting, LeafWise, RandomForest,
};
use serde::Deserialize;

use crate::conformance::{self, Cohort};

fn fit(learner: &dyn Learn, cohort: &Cohort, weights: Option<&[f64]>) -> Predictor {
    learner.check().unwrap();
    let predictor = learner.fit(&cohort.data(weights).unwrap(), 0).unwrap().predictor;
    check_predictors(&cohort.inputs, std::slice::from_ref(&predictor)).unwrap();
    predictor
}

fn trees(predictor: Predictor) -> Vec<Vec<Node>> {
    let Predictor::Trees(trees) = predictor else { panic!("not trees") };
    trees.trees
}

fn numbers(rows: Array2<f64>, events: Vec<bool>) -> Cohort {
    let input = |index: usize| Input { fill: Some(0.0), ..Input::number(&index.to_string()) };
    Cohort { inputs: (0..rows.ncols()).map(input).collect(), rows, events }
}

fn shallow() -> LeafWise {
    let (trees, rate, leaves, lambda) = (300, 0.03, 8, 5.0);
    LeafWise { trees, rate, leaves, lambda, min_leaf: 20, row_share: 0.7, column_share: 0.3 }
}

#[test]
fn cart_conforms() {
    conformance::check(&Cart::default());
}

#[test]
fn bagging_and_forests_conform() {
    conformance::check(&Bagging::default());
    conformance::check(&RandomForest::default());
    conformance::check(&RandomForest { balanced: true, ..RandomForest::default() });
}

#[test]
fn the_boosters_conform() {
    conformance::check(&AdaBoost::default());
    conformance::check(&GradientBoosting::default());
    conformance::check(&BoostedForest::default());
    conformance::check(&DepthWise::default());
    conformance::check(&LeafWise::default());
    conformance::check(&shallow());
}

#[test]
fn risks_match_those_of_scikit_learn_xgboost_and_lightgbm() {
    #[derive(Deserialize)]
    struct Fixture {
        rows: Vec<[f64; 10]>,
        events: Vec<bool>,
        weights: Vec<f64>,
        risks: BTreeMap<String, Vec<f64>>,
    }
    let Fixture { rows, events, weights, risks } =
        serde_json::from_str(include_str!("../../../../tests/fixtures/trees.json")).unwrap();
    let cohort = numbers(rows.into(), events);
    let learners: [(&str, &dyn Learn); 6] = [
        ("cart", &Cart::default()),
        ("adaboost", &AdaBoost::default()),
        ("deep_adaboost", &AdaBoost { trees: 20, max_depth: 2, rate: 0.5 }),
        (
            "gradient_boosting",
            &GradientBoosting { max_depth: 2, row_share: 1.0, ..Default::default() },
        ),
        ("depth_wise", &DepthWise { trees: 20, max_depth: 3, ..Default::default() }),
        ("leaf_wise", &LeafWise { trees: 20, leaves: 6, min_leaf: 1, ..Default::default() }),
    ];
    let errors = learners.map(|(name, learner)| {
        let ours = cohort.risks(&fit(learner, &cohort, Some(&weights)));
        (name, ours.iter().zip(&risks[name]).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max))
    });
    assert!(errors.iter().all(|&(_, error)| error < 1e-6), "{errors:?}");
}

#[test]
fn a_forest_keeps_the_prevalence_unless_it_is_balanced() {
    let mut cohort = Cohort::new(1000, 1);
    cohort.events = (0..1000).map(|row| row % 10 == 0).collect();
    let mean_risk = |balanced| {
        let forest = RandomForest { balanced, max_depth: 2, ..Default::default() };
        mean(cohort.risks(&fit(&forest, &cohort, None)))
    };
    assert!((mean_risk(false) - 0.1).abs() < 0.002, "{}", mean_risk(false));
    assert!((mean_risk(true) - 0.5).abs() < 0.04, "{}", mean_risk(true));
}

#[test]
fn a_forest_that_tries_more_inputs_than_there_are_is_bagging() {
    let cohort = Cohort::new(200, 1);
    let forest = RandomForest { trees: 25, tried: Some(99), ..Default::default() };
    let bagging = Bagging { max_depth: 8, ..Default::default() };
    assert_eq!(fit(&forest, &cohort, None), fit(&bagging, &cohort, None));
}

#[test]
fn each_tree_draws_its_own_share_of_the_inputs() {
    let booster = DepthWise { trees: 20, column_share: 0.4, ..Default::default() };
    let inputs =
        |nodes: &[Node]| riskglass_core::math::distinct(nodes.iter().filter_map(Node::input)).len();
    let trees = trees(fit(&booster, &Cohort::new(500, 1), None));
    assert_eq!(trees.iter().map(|tree| inputs(tree)).max(), Some(2));
    assert_eq!(inputs(&trees.concat()), 5);
}

#[test]
fn adaboost_stops_at_a_tree_that_makes_no_error() {
    let rows = Array2::from_shape_fn((40, 1), |(row, _)| (row % 2) as f64);
    let cohort = numbers(rows, (0..40).map(|row| row % 2 == 1).collect());
    let stump = [Node::Cut(0, 0.5, false), Node::Leaf(-2.0), Node::Leaf(2.0)];
    assert_eq!(trees(fit(&AdaBoost::default(), &cohort, None)), [stump]);
}

#[test]
fn extreme_values_weights_and_settings_give_sound_models() {
    let rng = &mut riskglass_core::math::random::seeded(0, 0);
    let (rate, max_depth, min_leaf) = (1.0, 256, 1);
    let learners: [&dyn Learn; 7] = [
        &Cart { max_depth, min_split: 2, min_leaf },
        &RandomForest { trees: 5, max_depth, balanced: true, ..Default::default() },
        &AdaBoost { trees: 300, max_depth: 1, rate: 2.0 },
        &GradientBoosting { trees: 100, max_depth, rate, row_share: 0.3, min_leaf },
        &DepthWise { rate, lambda: 0.0, min_weight: 0.0, row_share: 0.01, ..Default::default() },
        &LeafWise { rate, leaves: 256, min_leaf, column_share: 0.01, ..Default::default() },
        &BoostedForest { rate, max_depth, lambda: 0.0, trees: 2, rounds: 50 },
    ];
    for inputs in [1, 1000] {
        let value = |_| 1e300 * riskglass_core::math::random::normal(rng);
        let events = (0..60).map(|row| row % 3 == 0).collect();
        let cohort = numbers(Array2::from_shape_fn((60, inputs), value), events);
        for sizes in [[1.0; 2], [1e-300; 2], [1e300; 2], [1e-300, 1e300]] {
            let weights = sizes.repeat(30);
            for learner in learners {
                assert_eq!(cohort.risks(&fit(learner, &cohort, Some(&weights))).len(), 60);
            }
        }
    }
}
