//! Files that the user gives Studio: tables, model files and recipes.

use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use riskglass_core::model::file::is_model;
use riskglass_core::text::counted;
use riskglass_dataset::Format;
use riskglass_studio_worker::publishing::OpenModel;
use riskglass_studio_worker::tables::{OpenTable, Purpose};
use riskglass_ui::host;
use wasm_bindgen_futures::JsFuture;
use web_sys::FileList;

use crate::app::Step;
use crate::converter::convert;
use crate::state::{OpenedModel, Sheet, Studio};
use crate::store::{Saved, Store};
use crate::workers::Held;

const MAX_FILE_MB: f64 = 250.0;
/// More than enough bytes to tell what a file holds.
const HEAD: u32 = 1 << 16;

#[derive(Clone)]
pub struct File {
    pub name: String,
    /// Outside wasm's memory, which never shrinks.
    pub bytes: Uint8Array,
}

/// In the order that they are opened, since a recipe needs its table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Model,
    Table,
    /// REDCap's.
    Dictionary,
    Recipe,
    /// Another library's model.
    Foreign,
}

impl File {
    async fn read(file: web_sys::File) -> Result<Self, String> {
        let name = file.name();
        if file.size() > MAX_FILE_MB * 1e6 {
            return Err(format!(
                "“{name}” is larger than the {MAX_FILE_MB} MB that Studio opens; the command line takes larger files"
            ));
        }
        let buffer = JsFuture::from(file.array_buffer())
            .await
            .map_err(|_| format!("“{name}” could not be read"))?;
        Ok(Self { name, bytes: Uint8Array::new(&buffer) })
    }

    fn content(&self) -> Content {
        let head = self.bytes.subarray(0, HEAD).to_vec();
        match self.name.to_lowercase().rsplit('.').next() {
            _ if is_model(&head) => Content::Model,
            Some("rgm") => Content::Model,
            Some("toml") => Content::Recipe,
            _ if Format::of(&head).is_some() => Content::Table,
            _ if riskglass_table::is_dictionary(&head) => Content::Dictionary,
            _ if riskglass_study::looks_like_model(&head) => Content::Foreign,
            _ => Content::Table,
        }
    }

    fn blame(&self, problem: String) -> String {
        format!("“{}” could not be opened: {problem}", self.name)
    }
}

impl Studio {
    /// Opens what was dropped or picked. `purpose` is what a table among them is for.
    pub fn open_files(self, list: Option<FileList>, purpose: Purpose) {
        let given: Vec<web_sys::File> = list
            .iter()
            .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
            .collect();
        if given.is_empty() {
            return;
        }
        self.work.run("Reading", async move {
            let read = futures::future::try_join_all(given.into_iter().map(File::read)).await?;
            let mut files: Vec<_> = read.into_iter().map(|file| (file.content(), file)).collect();
            files.sort_by_key(|(content, _)| *content);
            if files.array_windows().any(|[(a, _), (b, _)]| a == b && *a != Content::Foreign) {
                return Err("open one table, one model and one recipe at a time".into());
            }
            for (content, file) in files {
                match content {
                    Content::Model => {
                        self.keep_model(&file.bytes.to_vec())
                            .await
                            .map_err(|problem| file.blame(problem))?;
                        if purpose == Purpose::Learn {
                            Step::Evaluate.go();
                        }
                    }
                    Content::Table => self.open_new_table(file, purpose).await?,
                    Content::Dictionary => {
                        let open = if purpose == Purpose::Learn {
                            self.cohort
                        } else {
                            self.applying.table
                        };
                        let sheet = open.get_untracked().ok_or(
                            "open the REDCap export first, or together with its dictionary",
                        )?;
                        let dictionary = Some(file.bytes.to_vec().into());
                        self.open_table(
                            sheet.file.clone(),
                            OpenTable { dictionary, ..sheet.opening.clone() },
                        )
                        .await?;
                    }
                    Content::Recipe => {
                        let recipe = self
                            .read_recipe(&file.bytes.to_vec())
                            .await
                            .map_err(|problem| file.blame(problem))?;
                        self.set_recipe(recipe).await?;
                        self.remember();
                        self.after_reading().go();
                    }
                    Content::Foreign => {
                        self.importing.add(file);
                        Step::Train.go();
                    }
                }
            }
            Ok(())
        });
    }

    pub async fn open_new_table(self, mut file: File, purpose: Purpose) -> Result<(), String> {
        let format = Format::of(&file.bytes.subarray(0, HEAD).to_vec());
        if let Some(format) = format {
            file.bytes =
                convert(format, &file.bytes).await.map_err(|problem| file.blame(problem))?;
        }
        self.open_table(file, OpenTable { is_dataset: format.is_some(), ..OpenTable::new(purpose) })
            .await
    }

    pub async fn open_table(self, file: File, opening: OpenTable) -> Result<(), String> {
        let purpose = opening.purpose;
        let held = if purpose == Purpose::Learn { Held::Cohort } else { Held::OtherTable };
        let answer = self
            .session_worker()
            .give(held, opening.clone(), file.bytes.clone(), Result::is_ok)
            .await;
        let outline = answer.map_err(|problem| file.blame(problem))?;
        let sheet = Arc::new(Sheet { file, opening, outline });
        if purpose == Purpose::Apply {
            if self.applying.open(sheet) {
                self.work
                    .note("your matches are kept, since the last table had these columns".into());
            }
            return Ok(());
        }
        self.importing.leave_if_done();
        let is_read = sheet.outline.is_ok();
        if let Ok(outline) = &sheet.outline {
            let recipe = match self.stored_recipe(&sheet.file, outline).await {
                Some(stored) => stored,
                None => self.fresh_recipe().await?,
            };
            self.set_recipe(recipe).await?;
        } else {
            self.shaped.set(None);
        }
        self.importing.forget_table();
        self.cohort.set(Some(sheet));
        if is_read { self.after_reading() } else { Step::Review }.go();
        Ok(())
    }

    fn after_reading(self) -> Step {
        if untrack(|| self.importing.is_under_way()) { Step::Train } else { Step::Review }
    }

    /// Makes a model the one that Studio works on.
    pub async fn open_model(self, file: &[u8]) -> Result<Arc<OpenedModel>, String> {
        let summary =
            self.session_worker().give(Held::Model, OpenModel, file.into(), |_| true).await?;
        self.draft_from(&summary)?;
        let model = Arc::new(OpenedModel { summary, file: file.into() });
        self.applying.suit(&model, self.model.get_untracked().as_deref());
        self.model.set(Some(model.clone()));
        Ok(model)
    }

    /// Opens a model, stores it, and has the site's other pages show it.
    pub async fn keep_model(self, file: &[u8]) -> Result<(), String> {
        let OpenedModel { summary, .. } = &*self.open_model(file).await?;
        let (card, inputs) = (&summary.card, counted(summary.inputs.len(), "input"));
        let recalibrated = if card.recalibrations.is_empty() { "" } else { ", recalibrated" };
        let tested = if card.validations.is_empty() { "" } else { ", tested elsewhere" };
        let origin = if card.recipe.is_some() {
            counted(card.patients, "patient")
        } else {
            "imported".into()
        };
        let detail = format!("{inputs}, {origin}{recalibrated}{tested}");
        self.save(Store::Models, Saved::new(&summary.fingerprint, &card.heading(), detail, file))
            .await;
        host::show_model(Some((&summary.fingerprint, file)));
        Ok(())
    }

    /// Opens the model that this tab showed before a reload. The site is waiting to hear of it.
    pub async fn reopen_model(self) -> Result<(), String> {
        let Some(fingerprint) = host::shown_model() else { return Ok(()) };
        let saved = Store::Models.find(&fingerprint).await;
        host::show_model(saved.as_ref().map(|saved| (&*saved.key, saved.file.as_slice())));
        self.open_model(
            &saved.ok_or("the model that was open is no longer stored on this device")?.file,
        )
        .await
        .map(drop)
    }
}
