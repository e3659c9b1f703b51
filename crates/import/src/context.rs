//! What is known besides a model's file: the table, and what the user has said.
//!
//! Exporters rewrite column names or leave them out, and some leave out a category's labels.

use std::collections::BTreeMap;

use riskglass_core::Level;
use riskglass_core::input::level_key;
use riskglass_table::{ColumnKind, Table, TableError};

use crate::ImportError;
use crate::source::{Dummy, Source, Values, Variable};

pub struct Context<'a> {
    pub table: &'a Table,
    /// Columns that are not inputs, such as the outcome.
    pub reserved: Vec<usize>,
    /// The columns of a model that names none, in order. May be empty.
    pub order: &'a [String],
    /// Columns that are to be categories, each with the levels to offer first, if any.
    pub categories: BTreeMap<usize, Vec<Level>>,
    /// By column, its levels in the order of their codes, for a file that holds only the codes.
    pub codes: BTreeMap<usize, &'a [String]>,
    /// Whether the import will be compared with the library's predictions, which makes guesses safe.
    pub is_checked: bool,
    /// Whether to keep the trees that XGBoost grew after its best iteration.
    pub all_trees: bool,
}

impl Context<'_> {
    /// The variables of a model with `count` of them. It may give no `names`, or placeholders.
    pub(crate) fn variables(
        &self,
        names: &[String],
        count: usize,
    ) -> Result<Vec<Variable>, ImportError> {
        let is_placeholder = |name: &String| {
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            ["", "Column_", "f", "x", "feature_", "X", "input", "float_input"].contains(&prefix)
                && self.table.find(name).is_err()
        };
        if names.iter().all(is_placeholder) {
            return self.in_order(count);
        }
        if names.len() != count {
            return Err(ImportError::Malformed(format!(
                "it names {} of {count} columns",
                names.len()
            )));
        }
        let variables: Vec<Variable> =
            names.iter().map(|name| self.variable(name)).collect::<Result<_, _>>()?;
        let mut claimed = BTreeMap::new();
        for (variable, name) in variables.iter().zip(names) {
            let is_whole = variable.dummy.is_none();
            if let Some(other) = is_whole.then(|| claimed.insert(&variable.name, name)).flatten() {
                let problem = format!(
                    "matches both “{other}” and “{name}” of the model; give each its own column"
                );
                return Err(ImportError::Column { name: variable.name.clone(), problem });
            }
        }
        Ok(variables)
    }

    fn in_order(&self, needed: usize) -> Result<Vec<Variable>, ImportError> {
        let is_assumed = self.order.is_empty();
        let columns: Vec<usize> = if is_assumed {
            (0..self.table.names().len()).filter(|at| !self.reserved.contains(at)).collect()
        } else {
            self.order.iter().map(|name| self.table.find(name)).collect::<Result<_, _>>()?
        };
        let count = riskglass_core::math::distinct(columns.iter().copied()).len();
        if (count, columns.len()) != (needed, needed) {
            let found = if is_assumed {
                format!("the table has {count} that could be inputs")
            } else {
                format!("{count} different ones were listed, in {} places", columns.len())
            };
            return Err(ImportError::ColumnOrder { needed, found });
        }
        let variable = |column: usize| Variable {
            name: self.table.names()[column].clone(),
            is_assumed,
            ..Variable::default()
        };
        Ok(columns.into_iter().map(variable).collect())
    }

    /// Finds a column as named, or with its punctuation rewritten, or else as one of pandas' dummies.
    /// A name that matches nothing is kept, since the model may not use it.
    pub(crate) fn variable(&self, name: &str) -> Result<Variable, ImportError> {
        let names = self.table.names();
        let named =
            |name: &str, dummy| Variable { name: name.into(), dummy, ..Variable::default() };
        match self.table.find(name) {
            Err(TableError::NoColumn { .. }) => {}
            found => return Ok(named(&names[found?], None)),
        }
        let alike = |spelling: fn(&str) -> String| {
            let alike = names.iter().filter(|column| spelling(column) == spelling(name));
            alike.map(|column| named(column, None)).collect()
        };
        let dummies = || {
            let of_column = |(index, column): (usize, &String)| {
                let rest = underscored(name).strip_prefix(&(underscored(column) + "_"))?.to_owned();
                let levels = self.table.levels(index).names;
                // A column of whole numbers with blanks is one of floats to pandas.
                let is_match = |level: &String| {
                    [level, &format!("{level}.0")].iter().any(|spelt| underscored(spelt) == rest)
                };
                let is_exact = |level: &String| *name == format!("{column}_{level}");
                let matching: Vec<&String> =
                    levels.iter().filter(|level| is_match(level)).collect();
                let level = match matching[..] {
                    [] if rest == "nan" => None,
                    [only] => Some(only),
                    _ => Some(matching.into_iter().find(|level| is_exact(level))?),
                };
                Some(named(column, Some(level.cloned().map_or(Dummy::Blank, Dummy::Level))))
            };
            names.iter().enumerate().filter_map(of_column).collect()
        };
        let searches: [&dyn Fn() -> Vec<Variable>; 3] =
            [&|| alike(underscored), &dummies, &|| alike(bare)];
        match searches.iter().map(|search| search()).find(|found| !found.is_empty()).as_deref() {
            Some([first, second, ..]) => Err(ImportError::AmbiguousColumn {
                name: name.into(),
                columns: [first.name.clone(), second.name.clone()],
            }),
            Some([only]) => Ok(only.clone()),
            _ => Ok(named(name, None)),
        }
    }

    /// A model that takes a column of words as a number was fitted on their codes. pandas tells
    /// `a` from `A`, so a dummy cannot be matched where the table has both.
    pub(crate) fn with_coded_labels(&self, mut source: Source) -> Result<Source, ImportError> {
        for index in source.used_indexes() {
            let Variable { name, values, dummy, .. } = &mut source.variables[index];
            let Ok(column) = self.table.find(name) else { continue };
            match (&*values, dummy) {
                (_, Some(Dummy::Level(level))) if number(level).is_none() => {
                    let mut spellings = self.table.ids(column).names;
                    spellings.retain(|spelling| level_key(spelling) == level_key(level));
                    if let [first, second, ..] = &spellings[..] {
                        let problem = format!(
                            "has both “{first}” and “{second}”, which were two levels to the model and are one here; spell them alike, and fit it again"
                        );
                        return Err(ImportError::Column { name: name.clone(), problem });
                    }
                }
                (Values::Numbers, None)
                    if self.table.kind(column) == ColumnKind::Category
                        && self.levels_in(name).iter().any(|level| number(level).is_none()) =>
                {
                    *values = Values::Labels(self.labels_by_code(name, |_| false)?);
                }
                _ => {}
            }
        }
        Ok(source)
    }

    /// The levels in a column. None if the table lacks it.
    pub(crate) fn levels_in(&self, name: &str) -> Vec<String> {
        self.table.find(name).map(|column| self.table.levels(column).names).unwrap_or_default()
    }

    /// `None` unless the user has made the column a category.
    pub(crate) fn stated_levels(&self, name: &str) -> Option<&[Level]> {
        self.categories.get(&self.table.find(name).ok()?).map(Vec::as_slice)
    }

    /// Whether a column holds `True` and `False`, which Python takes as numbers.
    pub(crate) fn is_boolean(&self, name: &str) -> bool {
        self.table.find(name).is_ok_and(|column| self.table.kind(column) == ColumnKind::Category)
            && matches!(&self.levels_in(name)[..], levels @ ([_] | [_, _]) if levels.iter().all(|level| number(level).is_some()))
    }

    pub(crate) fn has_blanks(&self, name: &str) -> bool {
        self.table.find(name).is_ok_and(|column| self.table.blank_count(column) > 0)
    }

    /// The labels of a category whose file holds only codes: those stated, or else the table's in
    /// pandas' default order. That order is a guess, unless `confirms` it or it is 0, 1, 2 and so on.
    pub(crate) fn labels_by_code(
        &self,
        name: &str,
        confirms: impl Fn(&[String]) -> bool,
    ) -> Result<Vec<String>, ImportError> {
        if let Some(stated) = self.table.find(name).ok().and_then(|column| self.codes.get(&column))
        {
            return Ok(stated.to_vec());
        }
        let mut labels = self.levels_in(name);
        if labels.iter().any(|label| number(label).is_none()) {
            labels.sort();
        }
        if are_own_codes(&labels) || self.is_checked || confirms(&labels) {
            Ok(labels)
        } else {
            Err(ImportError::UnknownCodes(name.into()))
        }
    }

    /// A category that was fitted on the column's own numbers, if it holds numbers.
    pub(crate) fn own_codes(&self, name: &str) -> Result<Values, ImportError> {
        let codes: Option<Vec<f64>> =
            self.levels_in(name).iter().map(|level| number(level)).collect();
        match codes {
            Some(codes) => Ok(Values::Codes(codes)),
            None => self.labels_by_code(name, |_| false).map(Values::Labels),
        }
    }
}

/// Whether the labels are 0, 1, 2 and so on, so that coding them changes nothing.
pub(crate) fn are_own_codes(labels: &[String]) -> bool {
    (0..).zip(labels).all(|(code, label)| number(label) == Some(f64::from(code)))
}

/// The number that a level spells, if any. `True` is 1.
pub(crate) fn number(level: &str) -> Option<f64> {
    level_key(level).parse().or(level.parse()).ok().filter(|number: &f64| number.is_finite())
}

fn underscored(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_")
}

fn bare(name: &str) -> String {
    // Without its dots, `x1.2` would pass for `x12`; runs of punctuation are only shortened.
    underscored(name).split('_').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}
