//! The built-in recipes.

use super::Recipe;

#[derive(Clone, Copy)]
pub struct BuiltInRecipe {
    pub name: &'static str,
    pub description: &'static str,
    pub toml: &'static str,
}

/// Each but `calculator`, which is the defaults.
pub const COMPARISONS: [BuiltInRecipe; 5] = [
    BuiltInRecipe {
        name: "quick",
        description: "A few strong learners, and their stack",
        toml: include_str!("../../recipes/quick.toml"),
    },
    BuiltInRecipe {
        name: "graft-stacking",
        description: "Recursive elimination, six learners tuned and calibrated, and a stack",
        toml: include_str!("../../recipes/graft-stacking.toml"),
    },
    BuiltInRecipe {
        name: "transplant-ensembles",
        description: "MICE, a vote on the inputs, and thirteen models on all and on selected inputs",
        toml: include_str!("../../recipes/transplant-ensembles.toml"),
    },
    BuiltInRecipe {
        name: "aki-comparison",
        description: "MICE, and six learners with and without undersampling, in ten splits",
        toml: include_str!("../../recipes/aki-comparison.toml"),
    },
    BuiltInRecipe {
        name: "imbalance",
        description: "A forest and a lasso under each remedy for a rare outcome",
        toml: include_str!("../../recipes/imbalance.toml"),
    },
];

impl Recipe {
    pub fn named(name: &str) -> Option<Self> {
        match COMPARISONS.iter().find(|recipe| recipe.name == name) {
            Some(recipe) => toml::from_str(recipe.toml).ok(),
            None => (name == "calculator").then(Self::default),
        }
    }

    pub(super) fn quick() -> Self {
        Self::named("quick").unwrap_or_default()
    }

    /// Takes another recipe's pipeline, and keeps all that this one says of its own table.
    pub fn take_methods(&mut self, other: Self) {
        let Self { threshold, validation, missing, selection, search, compare, .. } = other;
        (self.threshold, self.validation, self.missing) = (threshold, validation, missing);
        (self.selection, self.search, self.compare, self.model) =
            (selection, search, compare, None);
    }
}
