use ndarray::Array2;
use riskglass_core::input::Category;
use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::math::{descending, mean, sigmoid};
use riskglass_core::{Input, Kind};
use riskglass_learn::Sample;
use riskglass_learn::calibration::platt::{self, Scored};
use riskglass_learn::learners::ebm::{self, Binned, Fitted, Settings};

struct Data {
    inputs: Vec<Input>,
    rows: Array2<f64>,
    events: Vec<bool>,
}

/// Five standard normal inputs, then a category of four levels.
fn simulate(rows: usize, log_odds: fn(&[f64]) -> f64) -> Data {
    let rng = &mut seeded(7, 0);
    let mut inputs: Vec<Input> = (0..5).map(|i| Input::number(&format!("x{i}"))).collect();
    inputs.push(Input::new(
        "group",
        Kind::Category(Category::named(["a", "b", "c", "d"].map(String::from))),
    ));
    let rows =
        Array2::from_shape_fn(
            (rows, 6),
            |(row, input)| if input < 5 { normal(rng) } else { (row % 4) as f64 },
        );
    let events = rows
        .rows()
        .into_iter()
        .map(|row| rng.random_bool(sigmoid(log_odds(&row.to_vec()))))
        .collect();
    Data { inputs, rows, events }
}

impl Data {
    fn fit(&self, settings: &Settings, weights: Option<&[f64]>, seed: u64) -> Fitted {
        let rows: Vec<usize> = (0..self.events.len()).collect();
        let binned = Binned::new(&self.inputs, self.rows.view(), settings);
        ebm::fit(&binned, Sample { rows: &rows, events: &self.events, weights }, settings, seed)
    }

    /// The mean distance between fitted and true risks.
    fn error(&self, fitted: &Fitted, truth: fn(&[f64]) -> f64) -> f64 {
        mean(
            self.rows
                .rows()
                .into_iter()
                .map(|row| row.to_vec())
                .map(|row| (sigmoid(fitted.ebm.log_odds(&row)) - sigmoid(truth(&row))).abs()),
        )
    }
}

fn additive(x: &[f64]) -> f64 {
    -1.5 + 1.2 * x[0] + 0.8 * x[1].abs() + [0.0, 0.6, -0.6, 0.0][x[5] as usize]
}

fn mains_only() -> Settings {
    Settings { pairs: 0, outer_bags: 4, ..Settings::default() }
}

#[test]
fn greedy_and_cyclic_boosting_both_recover_an_additive_truth() {
    let data = simulate(10_000, additive);
    for greedy_ratio in [10.0, 0.0] {
        let fitted =
            data.fit(&Settings { greedy_ratio, smoothing_rounds: 20, ..mains_only() }, None, 0);
        assert!(data.error(&fitted, additive) < 0.025, "{}", data.error(&fitted, additive));
    }
}

#[test]
fn importance_is_the_mean_absolute_effect() {
    let importances = simulate(10_000, additive).fit(&mains_only(), None, 0).input_importances();
    assert_eq!(descending(&importances)[..3], [0, 1, 5]);
    // E|1.2 Z| = 1.2 √(2/π), and the levels are 0.6 from their mean half of the time.
    assert!(
        (importances[0] - 0.957).abs() < 0.06 && (importances[5] - 0.3).abs() < 0.05,
        "{importances:?}"
    );
    assert!(importances[2..5].iter().all(|&noise| noise < 0.06), "{importances:?}");
}

#[test]
fn fast_finds_pairs_that_have_no_main_effects() {
    let truth = |x: &[f64]| {
        1.5 * (x[1] * x[3]).signum() + x[0].signum() * if x[5] < 2.0 { 1.0 } else { -1.0 }
    };
    let data = simulate(6000, truth);
    let fitted = data.fit(&Settings { pairs: 2, ..Settings::default() }, None, 0);
    let pairs: Vec<Vec<usize>> = fitted.ebm.terms[6..]
        .iter()
        .map(|term| term.axes.iter().map(|axis| axis.input).collect())
        .collect();
    assert_eq!(pairs, [[1, 3], [0, 5]]);
    assert!(data.error(&fitted, truth) < 0.05, "{}", data.error(&fitted, truth));
}

#[test]
fn tripling_the_weight_of_events_triples_the_odds() {
    let data = simulate(10_000, additive);
    let weights: Vec<f64> =
        data.events.iter().map(|&event| if event { 0.003 } else { 0.001 }).collect();
    assert!(
        data.error(&data.fit(&mains_only(), Some(&weights), 0), |x| additive(x) + libm::log(3.0))
            < 0.03
    );
}

#[test]
fn rows_of_no_weight_teach_nothing() {
    let mut data = simulate(16_000, additive);
    for event in &mut data.events[8000..] {
        *event = !*event;
    }
    let weights: Vec<f64> = (0..16_000).map(|row| f64::from(row < 8000)).collect();
    assert!(data.error(&data.fit(&mains_only(), Some(&weights), 0), additive) < 0.03);
}

#[test]
fn early_stopping_keeps_noise_from_being_learnt() {
    let data = simulate(2000, |_| -1.0);
    let settings = Settings {
        smoothing_rounds: 0,
        pair_smoothing_rounds: 0,
        outer_bags: 4,
        ..Settings::default()
    };
    assert!(data.error(&data.fit(&settings, None, 0), |_| -1.0) < 0.025);
}

#[test]
fn the_seed_decides_the_model() {
    let data = simulate(500, additive);
    let [first, again, other] =
        [1, 1, 2].map(|seed| data.fit(&Settings::default(), None, seed).ebm);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn separated_classes_and_constant_columns_give_finite_scores() {
    let mut data = simulate(40, |x| 1e3 * x[0]);
    data.rows.column_mut(1).fill(2.0);
    let ebm = data
        .fit(
            &Settings { learning_rate: 1.0, min_leaf: 1, pairs: 99, ..Settings::default() },
            None,
            0,
        )
        .ebm;
    assert!(ebm.terms.iter().flat_map(|term| &*term.scores).all(|score| score.is_finite()));
    assert!(ebm.log_odds(&[2.0, 2.0, 0.0, 0.0, 0.0, 0.0]) > 1.0);
}

#[test]
fn platt_scaling_undoes_a_distortion_and_never_reverses_the_order() {
    let data = simulate(20_000, |x| 0.5 * x[0] - 1.0);
    let fit = |sign: f64| {
        let scored = |(&x, &event): (&f64, &bool)| Scored { score: sign * x, event, weight: 1.0 };
        platt::fit(&data.rows.column(0).iter().zip(&data.events).map(scored).collect::<Vec<_>>())
    };
    assert!((fit(1.0).slope - 0.5).abs() < 0.04 && (fit(1.0).intercept + 1.0).abs() < 0.04);
    assert!(fit(-1.0).slope > 0.0);
}
