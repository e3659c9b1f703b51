//! What XGBoost's `save_model` writes, as JSON or UBJSON.
//!
//! A value goes left if it is below the threshold, with both as `f32`. A category's listed codes
//! go right. A leaf's value is stored in the place of its threshold.

use std::collections::BTreeMap;

use riskglass_core::math::logit;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::linear::{Linear, Product};
use riskglass_core::predictor::trees::{Node, Trees};
use riskglass_core::{Predictor, Scale};
use serde::Deserialize;
use serde_json::Value;

use crate::json::as_text;
use crate::source::{Source, Values, Variable};
use crate::tree::{self, Linked};
use crate::{Context, ImportError};

#[derive(Deserialize)]
pub(crate) struct Learner {
    #[serde(default)]
    attributes: BTreeMap<String, String>,
    #[serde(default)]
    feature_names: Vec<String>,
    gradient_booster: Booster,
    learner_model_param: BTreeMap<String, String>,
    objective: Objective,
}

#[derive(Deserialize)]
struct Objective {
    name: String,
    #[serde(default)]
    reg_loss_param: BTreeMap<String, String>,
}

/// DART wraps another booster, and has kept its weights in more than one place.
#[derive(Deserialize)]
struct Booster {
    model: Option<Model>,
    gbtree: Option<Box<Booster>>,
    weight_drop: Option<Vec<f64>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Model {
    trees: Vec<Tree>,
    /// Each tree's class.
    tree_info: Vec<usize>,
    /// Where each iteration's trees start.
    iteration_indptr: Vec<usize>,
    gbtree_model_param: BTreeMap<String, String>,
    weight_drop: Option<Vec<f64>>,
    cats: Option<Categories>,
    /// The linear booster's, with the bias last.
    weights: Option<Vec<f64>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tree {
    left_children: Vec<i64>,
    right_children: Vec<i64>,
    split_indices: Vec<usize>,
    split_conditions: Vec<Option<f64>>,
    /// Booleans in older files.
    default_left: Vec<Value>,
    split_type: Vec<u8>,
    categories: Vec<f64>,
    categories_nodes: Vec<usize>,
    categories_segments: Vec<usize>,
    categories_sizes: Vec<usize>,
    tree_param: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Categories {
    /// One per column, or none at all.
    enc: Vec<Labels>,
}

/// Whole numbers, or the bytes of words with the offset of each.
#[derive(Deserialize)]
struct Labels {
    offsets: Option<Vec<usize>>,
    /// XGBoost 3.5 has the second name for words.
    #[serde(alias = "utf8_bytes")]
    values: Vec<i64>,
}

pub(crate) fn read(learner: &Learner, context: &Context) -> Result<Source, ImportError> {
    let (signs, intercept) = learner.classes()?;
    let count = whole(&learner.learner_model_param, "num_feature")?.unwrap_or(0);
    let mut variables = context.variables(&learner.feature_names, count)?;
    let outer = &learner.gradient_booster;
    let model = outer.gbtree.as_deref().unwrap_or(outer).model.as_ref();
    let model = model.ok_or_else(|| ImportError::malformed("it holds settings, and no trees"))?;
    if let Some(weights) = &model.weights {
        let source = Source::new(variables, linear(weights, signs, intercept, count)?);
        return Ok(Source { is_class_weighted: learner.is_class_weighted(), ..source });
    }

    let weights = outer.weight_drop.as_ref().or(model.weight_drop.as_ref());
    let stated = whole(&model.gbtree_model_param, "num_trees")?.unwrap_or(model.trees.len());
    if [stated, model.tree_info.len(), weights.map_or(stated, Vec::len)] != [model.trees.len(); 3] {
        return Err(ImportError::malformed("its counts of trees disagree"));
    }
    let per_round = whole(&model.gbtree_model_param, "num_parallel_tree")?
        .unwrap_or(1)
        .max(1)
        .saturating_mul(signs.len());
    let kept = match whole(&learner.attributes, "best_iteration")?.filter(|_| !context.all_trees) {
        None => stated,
        Some(best) => {
            let rounds = best.saturating_add(1);
            model
                .iteration_indptr
                .get(rounds)
                .copied()
                .unwrap_or(rounds.saturating_mul(per_round))
                .min(stated)
        }
    };
    let read_tree = |(number, tree): (usize, &Tree)| {
        if whole(&tree.tree_param, "size_leaf_vector")? > Some(1) {
            let what = "a tree with several values per leaf".into();
            return Err(ImportError::Unsupported(what, "fit with one_output_per_tree"));
        }
        let sign = signs.get(model.tree_info[number]);
        let sign = sign.ok_or_else(|| {
            ImportError::Malformed(format!("tree {number} has a class out of range"))
        })?;
        let weight = sign * weights.map_or(1.0, |weights| single(weights[number]));
        tree::flatten(number, tree.left_children.len(), count, |at| tree.node(at, weight))
    };
    let trees = model.trees[..kept].iter().enumerate().map(read_tree).collect::<Result<_, _>>()?;
    model.label(kept, &mut variables, context)?;

    let is_forest = kept <= per_round && per_round > signs.len();
    let trees = Trees { is_forest, scale: Scale::LogOdds, intercept, trees };
    let mut source = Source::new(variables, Predictor::Trees(trees));
    source.is_class_weighted = learner.is_class_weighted();
    for column in &mut source.columns {
        column.transforms.push(Transform::Single);
    }
    if kept < stated {
        source.warnings.push(format!("kept the {kept} of {stated} trees up to the best iteration, as XGBClassifier does and Booster.predict does not"));
    }
    Ok(source)
}

impl Learner {
    fn is_class_weighted(&self) -> bool {
        self.objective
            .reg_loss_param
            .get("scale_pos_weight")
            .is_some_and(|weight| weight.parse() != Ok(1.0))
    }

    /// How each class's margin counts towards the log-odds, and the log-odds with no trees.
    fn classes(&self) -> Result<(&'static [f64], f64), ImportError> {
        let parameters = &self.learner_model_param;
        let text = parameters.get("base_score").map_or("", |text| text.trim_matches(['[', ']']));
        let base: Result<Vec<f64>, _> =
            text.split(',').map(|part| part.trim().parse().map(single)).collect();
        let base = base.map_err(|_| ImportError::malformed("its base_score is not a number"))?;
        if let Some(targets @ 2..) = whole(parameters, "num_target")? {
            let what = format!("a model with {targets} outputs");
            return Err(ImportError::Unsupported(what, "fit one model for each outcome"));
        }
        match (self.objective.name.as_str(), whole(parameters, "num_class")?.unwrap_or(0)) {
            (_, classes @ 3..) => Err(ImportError::Multiclass(classes)),
            ("multi:softprob" | "multi:softmax", 2) => {
                Ok((&[-1.0, 1.0], base[base.len() - 1] - base[0]))
            }
            ("binary:logistic" | "reg:logistic", 0 | 1) => Ok((&[1.0], logit(base[0]))),
            ("binary:logitraw", 0 | 1) => Ok((&[1.0], base[0])),
            (other, _) => Err(ImportError::objective(other)),
        }
    }
}

fn linear(
    weights: &[f64],
    signs: &[f64],
    intercept: f64,
    count: usize,
) -> Result<Predictor, ImportError> {
    if weights.len() != (count + 1) * signs.len() {
        return Err(ImportError::malformed("it does not have a weight for each column"));
    }
    let net =
        |by_class: &[f64]| by_class.iter().zip(signs).map(|(&w, sign)| single(w) * sign).sum();
    let mut weights: Vec<f64> = weights.chunks(signs.len()).map(net).collect();
    let intercept = intercept + weights.pop().unwrap_or(0.0);
    let term = |(input, coefficient)| {
        let factors = vec![Feature { input, transforms: vec![Transform::Impute(0.0)] }];
        Product { coefficient, factors }
    };
    Ok(Predictor::Linear(Linear {
        intercept,
        terms: weights.into_iter().enumerate().map(term).collect(),
    }))
}

impl Model {
    /// Marks the variables that the first `kept` trees, which are sound, split as categories.
    fn label(
        &self,
        kept: usize,
        variables: &mut [Variable],
        context: &Context,
    ) -> Result<(), ImportError> {
        let columns = self.trees[..kept].iter().flat_map(|tree| {
            tree.split_indices
                .iter()
                .zip(&tree.split_type)
                .filter(|(_, kind)| **kind == 1)
                .map(|(column, _)| *column)
        });
        for column in riskglass_core::math::distinct(columns) {
            let Some(variable) = variables.get_mut(column) else { continue };
            let name = &variable.name;
            variable.values = match self.cats.as_ref().map(|cats| cats.enc.get(column)) {
                Some(Some(labels)) if !labels.values.is_empty() => {
                    Values::Labels(labels.read(name, context)?)
                }
                // It was fitted on an array, which holds the codes themselves.
                Some(_) => context.own_codes(name)?,
                // Before version 3.1, nothing says whether pandas recoded the column.
                None => Values::Labels(context.labels_by_code(name, |_| false)?),
            };
        }
        Ok(())
    }
}

impl Labels {
    fn read(&self, name: &str, context: &Context) -> Result<Vec<String>, ImportError> {
        let Some(offsets) = &self.offsets else {
            return Ok(self.values.iter().map(i64::to_string).collect());
        };
        let bytes: Vec<u8> = self.values.iter().map(|&byte| byte as u8).collect();
        let ranges = || offsets.windows(2).map(|ends| ends[0]..ends[1]);
        let word =
            |range: std::ops::Range<usize>| String::from_utf8(bytes.get(range)?.to_vec()).ok();
        let words: Option<Vec<String>> = ranges().map(word).collect();
        if bytes.is_ascii() {
            return words.ok_or_else(|| {
                ImportError::Malformed(format!("the labels of “{name}” are out of range"))
            });
        }
        // XGBoost 3.2 counts characters where it means bytes, and so cuts the labels short.
        let in_table = context.levels_in(name);
        if let Some(words) =
            words.filter(|words| in_table.iter().all(|level| words.contains(level)))
        {
            return Ok(words);
        }
        context.labels_by_code(name, |labels| {
            labels.concat().as_bytes().starts_with(&bytes)
                && labels
                    .iter()
                    .map(|label| label.chars().count())
                    .eq(ranges().map(|range| range.len()))
        })
    }
}

impl Tree {
    fn node(&self, at: usize, weight: f64) -> Option<Linked> {
        let number = self.split_conditions.get(at)?.map(single);
        if self.left_children[at] == -1 {
            return Some((Node::Leaf(weight * number?), None));
        }
        let [left, right] = [&self.left_children, &self.right_children]
            .map(|side| usize::try_from(*side.get(at)?).ok());
        let column = *self.split_indices.get(at)?;
        let blank_right = matches!(as_text(self.default_left.get(at)?).as_str(), "0" | "false");
        let node = match self.split_type.get(at) {
            None | Some(0) => Node::Cut(column, number?, blank_right),
            Some(1) => {
                let index = self.categories_nodes.iter().position(|&node| node == at)?;
                let codes = self.categories.get(*self.categories_segments.get(index)?..)?;
                tree::membership(
                    column,
                    codes.get(..*self.categories_sizes.get(index)?)?,
                    true,
                    blank_right,
                )
            }
            Some(_) => return None,
        };
        Some((node, Some([left?, right?])))
    }
}

/// JSON holds the shortest decimal for an `f32`, which is not the same number as an `f64`.
fn single(value: f64) -> f64 {
    Transform::Single.apply(value)
}

fn whole(parameters: &BTreeMap<String, String>, name: &str) -> Result<Option<usize>, ImportError> {
    let parsed = parameters.get(name).map(|text| text.parse()).transpose();
    parsed.map_err(|_| ImportError::Malformed(format!("its {name} is not a whole number")))
}
