use riskglass_core::Predictor;
use riskglass_learn::Learn;
use riskglass_learn::learners::network::{Activation, Cnn, Mlp};

use crate::conformance::{self, Cohort};
use crate::smooth::{fit, normals, survives_huge_values_and_many_inputs};

#[test]
fn networks_conform() {
    fn check(learner: impl Learn) {
        conformance::check(&learner);
        survives_huge_values_and_many_inputs(&learner);
    }
    check(Mlp::default());
    check(Mlp { units: vec![15, 3], decay: 1.0, ..Mlp::default() });
    check(Cnn::default());
}

#[test]
fn every_activation_learns_an_interaction() {
    let opposite = |row: &[f64]| row[0] * row[1] < 0.0;
    let (training, test) = (normals((600, 3), 1, opposite), normals((600, 3), 2, opposite));
    for activation in [Activation::Logistic, Activation::Relu, Activation::Tanh] {
        for units in [vec![8], vec![15, 3]] {
            let mlp = Mlp { units, activation, ..Mlp::default() };
            assert!(test.auc(&fit(&mlp, &training).predictor) > 0.97, "{mlp:?}");
        }
    }
    let cnn = Cnn { activation: Activation::Relu, ..Cnn::default() };
    assert!(test.auc(&fit(&cnn, &training).predictor) > 0.97);
}

#[test]
fn running_out_of_iterations_raises_a_doubt() {
    let doubt = |iterations| {
        fit(&Mlp { iterations, decay: 3.0, ..Mlp::default() }, &Cohort::new(300, 1)).doubt
    };
    assert_eq!(doubt(3).as_deref(), Some("did not converge in 3 iterations"));
    assert_eq!(doubt(200), None);
}

#[test]
fn a_convolution_repeats_its_filters_and_reaches_every_one_of_many_features() {
    let cnn = Cnn { filters: 32, width: 1, stride: 1, iterations: 2, ..Cnn::default() };
    let cohort = normals((20, 1000), 1, |row| row[0] > 0.0);
    let Predictor::Network(network) = fit(&cnn, &cohort).predictor else { panic!() };
    let units = &network.layers[0].weights;
    assert_eq!((units.len(), &units[0][..63]), (512, &units[1][63..126]));
    assert!((0..1000).all(|feature| units.iter().any(|unit| unit[feature] != 0.0)));
}

#[test]
fn every_layer_s_size_is_checked() {
    let problem = |units: &[usize]| {
        Mlp { units: units.to_vec(), ..Mlp::default() }.check().unwrap_err().to_string()
    };
    assert_eq!(problem(&[5, 0]), "units is 0; it must be from 1 to 128");
    assert_eq!(problem(&[]), "the length of units is 0; it must be from 1 to 4");
}

#[test]
fn decaying_to_a_constant_raises_a_doubt() {
    let doubt = fit(&Mlp { decay: 300.0, ..Mlp::default() }, &Cohort::new(300, 1)).doubt;
    assert!(doubt.unwrap().ends_with("try less decay"));
}
