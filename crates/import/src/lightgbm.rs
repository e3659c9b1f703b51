//! The text that LightGBM's `save_model` writes.
//!
//! A value goes left if it is at most the threshold, and a category's listed codes go left. A blank
//! is a zero, unless the node was fitted with blanks.

use std::collections::HashMap;
use std::str::FromStr;

use riskglass_core::input::Category;
use riskglass_core::predictor::trees::{Node, Trees};
use riskglass_core::{Predictor, Scale};
use serde_json::Value;

use crate::context::are_own_codes;
use crate::json::{self, as_text};
use crate::source::{Source, Values, Variable};
use crate::tree::{self, Linked};
use crate::{Context, ImportError};

/// LightGBM takes values this near to zero as zero.
const ZERO: f64 = 1e-35_f32 as f64;

/// Lines of `key=value`, or of a key alone.
struct Section<'a>(HashMap<&'a str, &'a str>);

struct Tree {
    columns: Vec<usize>,
    thresholds: Vec<f64>,
    decisions: Vec<u8>,
    children: [Vec<i64>; 2],
    leaves: Vec<f64>,
    /// Where each set of codes starts in `sets`, which holds a bit for each code.
    set_starts: Vec<usize>,
    sets: Vec<u32>,
}

pub(crate) fn read(text: &str, context: &Context) -> Result<Source, ImportError> {
    let (body, tail) = text.split_once("\nend of trees").ok_or(ImportError::Truncated)?;
    let mut sections = body.split("\nTree=").map(Section::new);
    let header = sections.next().ok_or(ImportError::Truncated)?;
    let sections: Vec<Section> = sections.collect();
    let factors = header.factors()?;
    let stated = header.0.get("tree_sizes").map(|sizes| sizes.split_whitespace().count());
    if stated.is_some_and(|stated| stated != sections.len()) {
        return Err(ImportError::malformed("its counts of trees disagree"));
    }
    let names: Vec<String> = header.list("feature_names")?;
    let mut variables = context.variables(&names, names.len())?;

    let is_forest = header.0.contains_key("average_output");
    let divisor = if is_forest { (sections.len() / factors.len()) as f64 } else { 1.0 };
    let read_tree = |(number, section): (usize, &Section)| {
        let (tree, weight) = (section.tree()?, factors[number % factors.len()] / divisor);
        let count = tree.columns.len() + tree.leaves.len();
        tree::flatten(number, count, names.len(), |at| tree.node(at, weight))
    };
    let trees = sections.iter().enumerate().map(read_tree).collect::<Result<_, _>>()?;
    let trees = Trees { is_forest, scale: Scale::LogOdds, intercept: 0.0, trees };

    let infos: Vec<String> = header.list("feature_infos")?;
    if infos.len() != names.len() {
        return Err(ImportError::malformed("it does not describe each of its columns"));
    }
    label(&mut variables, &infos, tail, context)?;
    let setting = |name: &str| {
        tail.split_once(&format!("[{name}: "))?.1.split_once(']')?.0.parse::<f64>().ok()
    };
    let is_class_weighted = setting("is_unbalance") == Some(1.0)
        || setting("scale_pos_weight").is_some_and(|weight| weight != 1.0);
    Ok(Source { is_class_weighted, ..Source::new(variables, Predictor::Trees(trees)) })
}

impl<'a> Section<'a> {
    fn new(text: &'a str) -> Self {
        Self(
            text.lines()
                .map(str::trim)
                .map(|line| line.split_once('=').unwrap_or((line, "")))
                .collect(),
        )
    }

    /// Empty if the key is absent.
    fn list<T: FromStr>(&self, key: &str) -> Result<Vec<T>, ImportError> {
        let words = self.0.get(key).unwrap_or(&"").split(' ').filter(|word| !word.is_empty());
        let parsed: Result<_, _> = words.map(str::parse).collect();
        parsed.map_err(|_| {
            ImportError::Malformed(format!("a value of {key} is out of range, or not a number"))
        })
    }

    /// What multiplies the leaves of each tree of an iteration, to give log-odds.
    fn factors(&self) -> Result<Vec<f64>, ImportError> {
        let objective: Vec<String> = self.list("objective")?;
        let sigmoid = objective.iter().find_map(|word| word.strip_prefix("sigmoid:")?.parse().ok());
        match (objective.first().map_or("custom", String::as_str), &self.list("num_class")?[..]) {
            (_, &[classes @ 3..=usize::MAX]) => Err(ImportError::Multiclass(classes)),
            ("multiclass", [2]) => Ok(vec![-1.0, 1.0]),
            ("cross_entropy", [1]) => Ok(vec![1.0]),
            ("binary", [1]) => {
                Ok(vec![sigmoid.ok_or_else(|| ImportError::malformed("it has no sigmoid"))?])
            }
            ("custom", _) => Err(ImportError::Unsupported(
                "a custom objective".into(),
                "the file does not say how its scores become risks, so fit with “binary”",
            )),
            (other, _) => Err(ImportError::objective(other)),
        }
    }

    fn tree(&self) -> Result<Tree, ImportError> {
        if self.0.get("is_linear").is_some_and(|flag| *flag != "0") {
            return Err(ImportError::Unsupported(
                "a tree with linear leaves".into(),
                "fit without linear_tree",
            ));
        }
        Ok(Tree {
            columns: self.list("split_feature")?,
            thresholds: self.list("threshold")?,
            decisions: self.list("decision_type")?,
            children: [self.list("left_child")?, self.list("right_child")?],
            leaves: self.list("leaf_value")?,
            set_starts: self.list("cat_boundaries")?,
            sets: self.list("cat_threshold")?,
        })
    }
}

impl Tree {
    /// The leaves are numbered after the splits.
    fn node(&self, at: usize, weight: f64) -> Option<Linked> {
        let splits = self.columns.len();
        if self.leaves.len() != splits + 1 {
            return None;
        }
        let Some(&column) = self.columns.get(at) else {
            return Some((Node::Leaf(weight * self.leaves[at - splits]), None));
        };
        let [left, right] = self.children.each_ref().map(|side| match *side.get(at)? {
            leaf @ ..0 => splits.checked_add(usize::try_from(!leaf).ok()?),
            split => usize::try_from(split).ok().filter(|&split| split < splits),
        });
        let (threshold, decision) =
            (*self.thresholds.get(at).filter(|x| !x.is_nan())?, *self.decisions.get(at)?);
        let node = if decision & 1 == 1 {
            let bounds = self.set_starts.get(threshold as usize..)?;
            let words = self.sets.get(*bounds.first()?..*bounds.get(1)?)?;
            let codes =
                (0..32 * words.len()).filter(|code| words[code / 32] >> (code % 32) & 1 == 1);
            tree::membership(
                column,
                &codes.map(|code| code as f64).collect::<Vec<_>>(),
                false,
                true,
            )
        } else {
            let (default_right, missing) = (decision & 2 == 0, decision >> 2 & 3);
            let cuts = vec![threshold.next_up(), -ZERO, ZERO.next_up()];
            tree::test(column, cuts, |x| match (missing, x.is_nan() || x.abs() <= ZERO) {
                (2, true) if x.is_nan() => default_right,
                (1, true) => default_right,
                (_, true) => 0.0 > threshold,
                (_, false) => x > threshold,
            })
        };
        Some((node, Some([left?, right?])))
    }
}

/// Marks the categories. `infos` holds each column's range, or the codes that it had, or `none`.
fn label(
    variables: &mut [Variable],
    infos: &[String],
    tail: &str,
    context: &Context,
) -> Result<(), ImportError> {
    let lists: Option<Vec<Vec<Value>>> = match tail.rsplit_once("\npandas_categorical:") {
        Some((_, lists)) => json::parse(lists)?,
        None if tail.contains("\nend of parameters") => None,
        None => return Err(ImportError::Truncated),
    };
    let lists: Vec<Vec<String>> =
        lists.iter().flatten().map(|list| list.iter().map(as_text).collect()).collect();
    let owners = owners(&lists, variables, infos, context)?;
    for (column, variable) in variables.iter_mut().enumerate() {
        match owners.iter().position(|&owner| owner == column) {
            Some(list) => variable.values = Values::Labels(lists[list].clone()),
            None if has_codes(&infos[column]) => {
                variable.values = context.own_codes(&variable.name)?
            }
            None => {}
        }
    }
    Ok(())
}

/// The column of each list of labels.
///
/// The file lists the labels of pandas' categories in the order of their columns, and does not say
/// which those are. An ordered category is fitted as a number, and a column of whole numbers can be
/// fitted as a category, so the table has to decide.
fn owners(
    lists: &[Vec<String>],
    variables: &[Variable],
    infos: &[String],
    context: &Context,
) -> Result<Vec<usize>, ImportError> {
    // Whether the model's codes suit the list, and at least a `share` of the table's levels are in it.
    let fits = |list: usize, column: usize, share: f64| {
        let mut codes =
            infos[column].split([':', '[', ']']).filter_map(|code| code.parse::<f64>().ok());
        codes.all(|code| code.fract() == 0.0 && code < lists[list].len() as f64) && {
            let (labels, levels) =
                (Category::named(lists[list].clone()), context.levels_in(&variables[column].name));
            let known = levels.iter().filter(|level| labels.read(level).is_ok()).count();
            known as f64 >= share * levels.len() as f64
        }
    };
    let categories: Vec<usize> =
        (0..infos.len()).filter(|&column| has_codes(&infos[column])).collect();
    let is_plain = categories.len() == lists.len();
    if is_plain && categories.iter().enumerate().all(|(list, &column)| fits(list, column, 1.0)) {
        return Ok(categories);
    }
    // If matching from the left and from the right agree, there is no other way to match.
    let matches = |share: f64| {
        let (mut rising, mut falling) = (0..infos.len(), 0..infos.len());
        let first: Option<Vec<usize>> =
            (0..lists.len()).map(|list| rising.find(|&column| fits(list, column, share))).collect();
        let last: Option<Vec<usize>> = (0..lists.len())
            .rev()
            .map(|list| falling.rfind(|&column| fits(list, column, share)))
            .collect();
        first.zip(last)
    };
    // Failing a full match, the table has a level that the model lacks, and reading it will say which.
    let (first, last) = match matches(1.0) {
        None if is_plain => return Ok(categories),
        found => found.or_else(|| matches(0.5)).ok_or_else(|| {
            ImportError::Unsupported(
                "a table whose levels do not match the model's lists of labels".into(),
                "use the table that the model was fitted on",
            )
        })?,
    };
    let is_doubtful =
        |&list: &usize| first[list] != last[lists.len() - 1 - list] && !are_own_codes(&lists[list]);
    match (0..lists.len()).find(is_doubtful).filter(|_| !context.is_checked) {
        Some(list) => Err(ImportError::Column {
            name: variables[first[list]].name.clone(),
            problem: "may or may not have been a pandas category, and the file does not say; check the import against the library's own predictions".into(),
        }),
        None => Ok(first),
    }
}

fn has_codes(info: &str) -> bool {
    !info.starts_with('[') && info != "none"
}
