//! A table's settings: stored as they are edited, and found again when it is opened.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::model::file::fingerprint;
use riskglass_core::text::counted;
use riskglass_studio_worker::tables::{Outline, ReadRecipe};
use riskglass_study::Recipe;

use crate::files::File;
use crate::publish::{file_stem, save};
use crate::state::Studio;
use crate::store::{Saved, Store};

/// The start of a file, with its length, tells it from another site's with the same columns.
const TELLING_BYTES: u32 = 1 << 16;

fn columns_key(outline: &Outline) -> String {
    let mut columns = outline.columns.clone();
    columns.sort();
    fingerprint(columns.join("\n").as_bytes())
}

/// Starts with [`columns_key`], which is all that the keys of format 3 have.
fn table_key(file: &File, outline: &Outline) -> String {
    let start = fingerprint(&file.bytes.subarray(0, TELLING_BYTES).to_vec());
    format!("{} {start} {}", columns_key(outline), file.bytes.length())
}

impl Studio {
    /// Stores the recipe as the open table's.
    pub fn remember(self) {
        let (Some(sheet), Ok(toml)) =
            (self.cohort.get_untracked(), self.recipe.read_untracked().to_toml())
        else {
            return;
        };
        let Ok(outline) = &sheet.outline else { return };
        let detail = format!(
            "{}, {}",
            counted(outline.rows, "row"),
            counted(outline.columns.len(), "column")
        );
        let saved =
            Saved::new(&table_key(&sheet.file, outline), &sheet.file.name, detail, toml.as_bytes());
        spawn_local(self.save(Store::Reviews, saved));
    }

    /// The settings of this very table, or else of the latest with its columns or its name.
    pub async fn stored_recipe(self, file: &File, outline: &Outline) -> Option<Recipe> {
        let (own_key, columns_key) = (table_key(file, outline), columns_key(outline));
        let likeness = |saved: &Saved| {
            (saved.key == own_key, saved.key.starts_with(&columns_key), saved.name == file.name)
        };
        let saved = Store::Reviews.all().await?.into_iter().rev().max_by_key(likeness)?;
        let reason = match likeness(&saved) {
            (_, true, _) => "these columns",
            (_, _, true) => "this name",
            _ => return None,
        };
        let recipe = self.fit_recipe(&saved.file).await;
        self.work.note(match &recipe {
            Ok(_) => {
                format!("your settings for “{}” are restored, since it had {reason}", saved.name)
            }
            Err(problem) => format!("your earlier settings could not be used: {problem}"),
        });
        recipe.ok()
    }

    /// The default settings, with what the open table's file says of its columns.
    pub async fn fresh_recipe(self) -> Result<Recipe, String> {
        self.read_recipe(b"").await
    }

    /// Refuses a recipe that names a column which the open table lacks.
    pub async fn read_recipe(self, toml: &[u8]) -> Result<Recipe, String> {
        Ok(self
            .session_worker()
            .ask(ReadRecipe { file: toml.to_vec().into(), drops_absent: false })
            .await?
            .0)
    }

    /// Takes as much of a recipe as fits the open table, and says what did not.
    pub async fn fit_recipe(self, toml: &[u8]) -> Result<Recipe, String> {
        let (recipe, notes) = self
            .session_worker()
            .ask(ReadRecipe { file: toml.to_vec().into(), drops_absent: true })
            .await?;
        for note in notes {
            self.work.note(note);
        }
        Ok(recipe)
    }

    pub fn download_settings(self) {
        let (sheet, recipe) = (self.cohort.get_untracked(), self.recipe.get_untracked());
        self.work.run("Writing", async move {
            let toml = recipe.to_toml().map_err(|error| error.to_string())?;
            save(
                &settings_file_name(&sheet.ok_or("open a table first")?.file.name),
                toml.as_bytes(),
            )
        });
    }
}

pub fn settings_file_name(table_name: &str) -> String {
    format!(
        "{}-settings.toml",
        file_stem(table_name.rsplit_once('.').map_or(table_name, |(stem, _)| stem))
    )
}
