//! The sources' variables, merged by name into the model's inputs.

use riskglass_core::input::Category;
use riskglass_core::{Input, Kind, Level, Range};

use crate::source::{Source, Values, Variable};
use crate::{Context, ImportError};

/// An input is a category if any variable or the user makes it one.
pub(crate) fn merge(
    sources: &[Source],
    context: &Context,
    warnings: &mut Vec<String>,
) -> Vec<Input> {
    let mut by_name: Vec<Vec<&Variable>> = Vec::new();
    for variable in sources.iter().flat_map(Source::used) {
        match by_name.iter_mut().find(|known| known[0].name == variable.name) {
            Some(known) => known.push(variable),
            None => by_name.push(vec![variable]),
        }
    }
    by_name.iter().map(|variables| input(variables, context, warnings)).collect()
}

fn input(variables: &[&Variable], context: &Context, warnings: &mut Vec<String>) -> Input {
    let name = &variables[0].name;
    let stated = context.stated_levels(name);
    let mut category = Category { levels: stated.unwrap_or_default().to_vec(), pooled: None };
    for variable in variables {
        let names = match &variable.values {
            _ if variable.dummy.is_some() => context.levels_in(name),
            Values::Labels(labels) => labels.clone(),
            Values::Codes(codes) => codes.iter().map(f64::to_string).collect(),
            Values::Numbers => Vec::new(),
            Values::Mentioned(_) => context.levels_in(name),
        };
        add_levels(&mut category, names);
    }
    if category.levels.is_empty() && context.is_boolean(name) {
        add_levels(&mut category, vec!["False".into(), "True".into()]);
    }
    if category.levels.is_empty() && stated.is_some() {
        add_levels(&mut category, context.levels_in(name));
    }
    if category.levels.is_empty() {
        return Input::number(name);
    }
    if variables.iter().all(|variable| variable.is_open) {
        let added = add_levels(&mut category, context.levels_in(name));
        warnings.extend(added.first().map(|first| {
            format!(
                "the model does not know {} of the levels of “{name}”, such as “{first}”; they are scored as its library scores new ones",
                added.len()
            )
        }));
    }
    Input::new(name, Kind::Category(category))
}

/// Returns the names that were new.
fn add_levels(category: &mut Category, mut names: Vec<String>) -> Vec<String> {
    // A model may tell `Yes` from `YES`, and then both are kept.
    let own = Category::named(names.clone());
    let is_spelt_otherwise = |name: &String| {
        let known = category.read(name).map(|level| &category.levels[level].name);
        known.is_ok_and(|known| own.read(known).is_ok_and(|level| own.levels[level].name == *name))
    };
    names.retain(|name| !is_spelt_otherwise(name));
    category
        .levels
        .extend(names.iter().map(|name| Level { name: name.clone(), label: name.clone() }));
    names
}

/// Adds what one variable says of its input, and refuses levels that look misspelt.
pub(crate) fn describe(
    input: &mut Input,
    variable: &Variable,
    context: &Context,
) -> Result<(), ImportError> {
    let name = &variable.name;
    let refuse = |problem: String| ImportError::Column { name: name.clone(), problem };
    match (&mut input.kind, &variable.values) {
        (Kind::Number(number), _) => {
            number.possible = match (number.possible, variable.domain) {
                (Some(a), Some(b)) => {
                    Some(Range { low: a.low.max(b.low), high: a.high.min(b.high) })
                }
                (a, b) => a.or(b),
            };
        }
        _ if variable.dummy.is_some() => {}
        (Kind::Category(category), Values::Mentioned(labels)) => {
            for label in labels {
                category.read(label).map_err(|refusal| {
                    refuse(format!("is compared with a level that it lacks: {refusal}"))
                })?;
            }
        }
        (Kind::Category(_), Values::Labels(labels)) if !variable.is_open => {
            let own = Category::named(labels.iter().cloned());
            for level in context.stated_levels(name).unwrap_or_default() {
                own.read(&level.name).map_err(|refusal| {
                    refuse(format!("is given a level that the model lacks: {refusal}"))
                })?;
            }
        }
        _ => {}
    }
    if let Some(typical) = &variable.typical {
        let value = match input.kind {
            Kind::Number(_) => typical.parse().map_err(|_| format!("“{typical}” is not a number")),
            Kind::Category(_) => input.read(typical).map_err(|refusal| refusal.to_string()),
        };
        input.fill = Some(
            value.map_err(|problem| refuse(format!("has an unusable typical value: {problem}")))?,
        );
    }
    Ok(())
}
