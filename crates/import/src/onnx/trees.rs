//! The operator `TreeEnsembleClassifier`, whose nodes and votes are parallel lists.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use riskglass_core::math::distinct;
use riskglass_core::predictor::feature::{Feature, transformed};
use riskglass_core::predictor::trees::{Node, Trees};
use riskglass_core::{BLANK, Predictor, Scale};

use super::value::{Scorer, Value};
use super::{Obstacle, Traced, proto};
use crate::source::{Source, Values};
use crate::tree::{self, Linked};
use crate::{Context, ImportError};

/// A node's tree, and its id within that.
type Key = (i64, i64);

struct Nodes<'a> {
    keys: Vec<Key>,
    modes: Vec<&'a str>,
    columns: Vec<f64>,
    thresholds: Vec<f64>,
    /// The true child, which goes left, and the false one.
    children: [Vec<f64>; 2],
    blank_is_true: Vec<f64>,
    /// Each leaf's votes, summed.
    leaves: HashMap<Key, f64>,
}

pub(super) fn read(node: &proto::Node, columns: Vec<Feature>) -> Traced {
    let keys = |kind: &str| -> Vec<Key> {
        let [trees, ids] =
            ["treeids", "nodeids"].map(|part| node.numbers(&format!("{kind}_{part}")));
        trees.into_iter().zip(ids).map(|(tree, id)| (tree as i64, id as i64)).collect()
    };
    let (voters, classes, weights) =
        (keys("class"), node.numbers("class_ids"), node.numbers("class_weights"));
    if [classes.len(), weights.len()] != [voters.len(); 2] {
        return Err(Obstacle::Malformed("its trees' lists of votes differ in length".into()));
    }
    // If every vote names one class, the sum is the second class's, whichever is named.
    let is_one_sum = classes.windows(2).all(|pair| pair[0] == pair[1]);
    let (scale, signs) = match (&node.words("post_transform")[..], is_one_sum) {
        ([] | ["NONE"], _) => (Scale::Probability, [f64::from(is_one_sum), 1.0]),
        (["LOGISTIC"], true) => (Scale::LogOdds, [1.0, 1.0]),
        (["SOFTMAX"], false) => (Scale::LogOdds, [-1.0, 1.0]),
        _ => return Err(Obstacle::Here),
    };
    let intercept = match node.numbers("base_values")[..] {
        [] => 0.0,
        [only] if is_one_sum => only,
        [first, second] if !is_one_sum => signs[0] * first + second,
        [first, second] if first == second => first,
        _ => return Err(Obstacle::Here),
    };
    let mut leaves = HashMap::new();
    for ((voter, class), weight) in voters.into_iter().zip(classes).zip(weights) {
        *leaves.entry(voter).or_default() +=
            signs.get(class as usize).ok_or(Obstacle::Here)? * weight;
    }
    let nodes = Nodes {
        keys: keys("nodes"),
        modes: node.words("nodes_modes"),
        columns: node.numbers("nodes_featureids"),
        thresholds: node.numbers("nodes_values"),
        children: ["nodes_truenodeids", "nodes_falsenodeids"].map(|name| node.numbers(name)),
        blank_is_true: node.numbers("nodes_missing_value_tracks_true"),
        leaves,
    };
    let trees = nodes.trees(columns.len()).map_err(|error| match error {
        ImportError::Malformed(problem) => Obstacle::Malformed(problem),
        _ => Obstacle::Here,
    })?;
    let scorer = Scorer {
        predictor: Predictor::Trees(Trees {
            is_forest: scale == Scale::Probability,
            scale,
            intercept,
            trees,
        }),
        columns,
        may_have_lost_routes: nodes.blank_is_true.iter().all(|&flag| flag == 0.0),
    };
    Ok(Value::Risks(Rc::new(scorer), vec![false, true]))
}

impl Nodes<'_> {
    fn trees(&self, columns: usize) -> Result<Vec<Vec<Node>>, ImportError> {
        // For each tree, its nodes' places in the lists. The root is the first.
        let mut trees: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
        let mut positions = HashMap::new();
        for (place, &key) in self.keys.iter().enumerate() {
            let places = trees.entry(key.0).or_default();
            if positions.insert(key, places.len()).is_some() {
                return Err(ImportError::Malformed(format!(
                    "tree {} has two nodes {}",
                    key.0, key.1
                )));
            }
            places.push(place);
        }
        let tree = |(number, places): (usize, &Vec<usize>)| {
            let nodes = tree::flatten(number, places.len(), columns, |at| {
                self.node(places[at], &positions)
            })?;
            if nodes.len() == places.len() {
                Ok(nodes)
            } else {
                Err(ImportError::Malformed(format!(
                    "tree {number} has nodes that are never reached"
                )))
            }
        };
        trees.values().enumerate().map(tree).collect()
    }

    fn node(&self, place: usize, positions: &HashMap<Key, usize>) -> Option<Linked> {
        let key = self.keys[place];
        let is_true: fn(&f64, &f64) -> bool = match *self.modes.get(place)? {
            "LEAF" => {
                return Some((Node::Leaf(self.leaves.get(&key).copied().unwrap_or(0.0)), None));
            }
            "BRANCH_LEQ" => f64::le,
            "BRANCH_LT" => f64::lt,
            "BRANCH_GTE" => f64::ge,
            "BRANCH_GT" => f64::gt,
            "BRANCH_EQ" => f64::eq,
            "BRANCH_NEQ" => f64::ne,
            _ => return None,
        };
        let [left, right] = self
            .children
            .each_ref()
            .map(|side| positions.get(&(key.0, *side.get(place)? as i64)).copied());
        let (column, threshold) =
            (usize::try_from(*self.columns.get(place)? as i64).ok()?, *self.thresholds.get(place)?);
        let blank_is_true = self.blank_is_true.get(place).is_some_and(|&flag| flag != 0.0);
        let goes_right = |x: f64| !(is_true(&x, &threshold) || (blank_is_true && x.is_nan()));
        Some((
            tree::test(column, vec![threshold, threshold.next_up()], goes_right),
            Some([left?, right?]),
        ))
    }
}

/// skl2onnx drops the routes that a forest learnt for blanks, and nothing can recover them.
pub(super) fn lost_routes(source: &Source, context: &Context) -> Option<String> {
    let unimputed =
        source.columns.iter().filter(|column| transformed(&column.transforms, BLANK).is_nan());
    let used = source.used_indexes();
    let names: Vec<&str> = distinct(unimputed.map(|column| column.input))
        .into_iter()
        .filter(|variable| used.contains(variable))
        .map(|variable| source.variables[variable].name.as_str())
        .filter(|name| context.has_blanks(name))
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "Its ONNX file has no routes for blanks, so with {} blank its risks can be far from scikit-learn’s. Put an imputer in the pipeline.",
            names.join(" or ")
        )
    })
}

/// skl2onnx writes each split that histogram boosting made on a category as a cut at 0, and often
/// on another column. scikit-learn itself cuts at 0 only a column that has values below it.
pub(super) fn check_category_splits(source: &Source, context: &Context) -> Result<(), ImportError> {
    let Predictor::Trees(trees) = &source.predictor else { return Ok(()) };
    let at_zero = trees.trees.iter().flatten().filter(|node| node.cuts() == [0.0_f64.next_up()]);
    let has_no_negative = |column: usize| {
        let Feature { input, transforms } = &source.columns[column];
        let variable = &source.variables[*input];
        let values = match &variable.values {
            Values::Labels(labels) => Some((0..labels.len()).map(|code| code as f64).collect()),
            _ => context.table.find(&variable.name).and_then(|at| context.table.numbers(at)).ok(),
        };
        values.is_some_and(|values: Vec<f64>| {
            !values.into_iter().any(|value| transformed(transforms, value) < 0.0)
        })
    };
    if !context.is_checked
        && distinct(at_zero.filter_map(Node::input)).into_iter().any(has_no_negative)
    {
        let what =
            "histogram boosting with categorical_features, which skl2onnx exports wrongly,".into();
        return Err(ImportError::Unsupported(
            what,
            "one-hot encode the categories, and fit it again",
        ));
    }
    Ok(())
}
