//! The tree grower, and the forest that ranks inputs.

use ndarray::Array2;
use riskglass_core::input::Category;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::{Input, Kind};
use riskglass_learn::Sample;
use riskglass_learn::data::bins::{self, Column, MAX_BINS};
use riskglass_learn::learners::tree::forest::Settings;
use riskglass_learn::learners::tree::grower::{Draw, Grower, Growth, Node, Target, Tree, Tried};

fn columns(inputs: &[Input], rows: usize, value: impl FnMut((usize, usize)) -> f64) -> Vec<Column> {
    bins::columns(inputs, Array2::from_shape_fn((rows, inputs.len()), value).view(), MAX_BINS)
}

fn category(levels: usize) -> Input {
    Input::new("ward", Kind::Category(Category::named((0..levels).map(|level| level.to_string()))))
}

fn grow(columns: &[Column], targets: &[Target], growth: Growth) -> Tree {
    let columns: Vec<&Column> = columns.iter().collect();
    Grower::new(&columns, growth).grow(targets, &vec![1; targets.len()], &mut seeded(0, 0))
}

#[test]
fn a_split_is_the_best_of_every_subset_of_levels() {
    let rates = [0.9, 0.1, 0.5, 0.8, 0.2, 0.45];
    let binned = columns(&[category(6)], 600, |(row, _)| (row % 6) as f64);
    let target = |row: u32| {
        let weight = f64::from(1 + row % 6);
        let is_event = f64::from(row / 6) < 100.0 * rates[row as usize % 6];
        Target { row, weight, gradient: weight * f64::from(is_event) }
    };
    let targets: Vec<Target> = (0..600).map(target).collect();
    let gini = |subset: u64, side: u64| {
        let [events, all] = (targets.iter())
            .filter(|target| subset >> binned[0].bins[target.row as usize] & 1 == side)
            .fold([0.0; 2], |[g, h], target| [g + target.gradient, h + target.weight]);
        2.0 * events * (1.0 - events / all)
    };
    let impurity = |subset| gini(subset, 0) + gini(subset, 1);
    let least = (1..63).map(impurity).fold(f64::MAX, f64::min);
    let Tree(nodes) = grow(&binned, &targets, Growth::new(1, Tried::All));
    assert!(matches!(nodes[0], Node::Split { bins, .. } if impurity(bins) == least));
}

#[test]
fn each_leaf_is_the_mean_of_enough_rows_however_the_columns_are_tried() {
    let rng = &mut seeded(1, 0);
    let sizes = [2, 100, 5, 1, 70, 3, 9, 200, 2, 30, 4, 64, 7];
    let input = |at: usize| if at % 3 == 1 { category(sizes[at]) } else { Input::number("x") };
    let inputs: Vec<Input> = (0..sizes.len()).map(input).collect();
    let binned = columns(&inputs, 1500, |(_, at)| rng.random_range(0..sizes[at] as u32).into());
    let target = |row| Target { row, gradient: rng.random_range(-1.0..1.0), weight: 1.0 };
    let targets: Vec<Target> = (0..1500).map(target).collect();
    let tried = [Tried::All, Tried::PerTree(5)].into_iter().chain((1..=13).map(Tried::PerNode));
    for (tried, max_leaves) in tried.flat_map(|tried| [(tried, None), (tried, Some(17))]) {
        let growth = Growth { min_weight: 6.0, max_leaves, ..Growth::new(30, tried) };
        let mut leaves = 0;
        grow(&binned, &targets, growth).revalue(&Vec::from_iter(&binned), 1500, |value, rows| {
            let sum: f64 = rows.iter().map(|&row| targets[row as usize].gradient).sum();
            assert!(rows.len() >= 6 && (sum / rows.len() as f64 - f64::from(value)).abs() < 1e-5);
            leaves += 1;
            value
        });
        assert!(max_leaves.map_or(leaves > 150, |limit| leaves == limit), "{tried:?}: {leaves}");
    }
}

#[test]
fn rows_are_drawn_in_the_stated_numbers() {
    let (events, rng): (Vec<bool>, _) = ((0..200).map(|row| row < 30).collect(), &mut seeded(0, 0));
    let mut totals = |draw: Draw| {
        let draws = draw.counts(200, rng);
        (draws[..30].iter().sum::<u32>(), draws.iter().sum::<u32>(), draws.into_iter().max())
    };
    assert!(matches!(totals(Draw::Share(0.7)), (15..30, 140, Some(1))));
    assert!(matches!(totals(Draw::Share(0.001)), (_, 1, _)));
    assert!(matches!(totals(Draw::bootstrap(&[1.0; 200])), (15..45, 200, Some(2..))));
    assert!(matches!(totals(Draw::balanced(&[1.0; 200], &events)), (30, 60, Some(2..))));
}

#[test]
fn a_bootstrap_draws_in_proportion_to_weight() {
    let weights = [0.0, 3.0, 0.1, 1.0, 0.9, 0.0, 2.5, 0.5];
    let draws = Draw::bootstrap(&weights.repeat(10_000)).counts(80_000, &mut seeded(0, 0));
    for (place, weight) in weights.into_iter().enumerate() {
        let drawn = f64::from(draws[place..].iter().step_by(8).sum::<u32>()) / 10_000.0;
        assert!((drawn - weight).abs() <= 0.04 * f64::sqrt(weight), "{drawn} for {weight}");
    }
}

#[test]
fn importances_find_an_interaction_repeat_themselves_and_heed_weights() {
    let inputs = ["a", "b", "noise", "constant"].map(Input::number);
    let value =
        |(row, input): (usize, usize)| [row % 20, row / 20 % 20, row * 7919 % 101, 1][input] as f64;
    let binned = columns(&inputs, 2000, value);
    let (binned, rows): (Vec<&Column>, Vec<usize>) = (binned.iter().collect(), (0..1600).collect());
    let events: Vec<bool> =
        (0..2000).map(|row| (value((row, 0)) < 7.0) != (value((row, 1)) < 12.0)).collect();
    let importances = |weights| {
        let sample = Sample { rows: &rows, events: &events, weights };
        Settings { trees: 50, max_depth: 12 }.importances(&binned, sample, 0)
    };
    assert!(matches!(importances(None)[..], [a, b, noise, 0.0] if a.min(b) > 5.0 * noise));
    assert_eq!(importances(None), importances(None));

    let weights: Vec<f64> = events.iter().map(|&event| if event { 0.0 } else { 2.5 }).collect();
    assert_eq!(importances(Some(&weights)), [0.0; 4]);
}
