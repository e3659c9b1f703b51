//! All that Studio holds. It lasts while the site's other pages are shown.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::model::Listing;
use riskglass_report::FigureWidth;
use riskglass_studio_worker::tables::{
    LayoutQuestion, OpenTable, Outline, Review, Reviewed, Shape,
};
use riskglass_study::Recipe;
use riskglass_study::recipe::Outcome;
use riskglass_worker::Summary;

use crate::answered::Answered;
use crate::apply::Applying;
use crate::cohort::Exploring;
use crate::compare::Comparing;
use crate::files::File;
use crate::import::Importing;
use crate::publish::Offer;
use crate::rewording::{Draft, Trained};
use crate::store::{Saved, Store};
use crate::work::Work;
use crate::workers::{Attachment, Held, SessionWorker};

/// More workers than this mostly add memory.
pub const MAX_WORKERS: usize = 8;
/// Each worker copies the table, at some 30 bytes a cell. Unasked, they copy no more than this in all.
const MAX_COPIED_CELLS: usize = 10_000_000;

#[derive(Clone, Copy)]
pub struct Studio {
    session_worker: StoredValue<Rc<SessionWorker>, LocalStorage>,
    pub work: Work,
    /// The table to learn from.
    pub cohort: RwSignal<Option<Arc<Sheet>>>,
    /// What the recipe makes of it, if that has other rows or columns.
    pub shaped: RwSignal<Option<Outline>>,
    pub recipe: RwSignal<Recipe>,
    pub review: Answered<Reviewed>,
    /// The outcome that the user agreed to.
    pub confirmed: RwSignal<Option<Outcome>>,
    pub exploring: Exploring,
    pub comparing: Comparing,
    pub importing: Importing,
    /// How many, if the user has chosen.
    pub workers: RwSignal<Option<usize>>,
    pub model: RwSignal<Option<Arc<OpenedModel>>>,
    pub trained: StoredValue<Option<Trained>>,
    pub draft: RwSignal<Draft>,
    /// The draft that the open model was last given, and the fingerprint that it then had.
    pub applied: RwSignal<(Draft, String)>,
    /// The site's own models, if it has several.
    pub listings: RwSignal<Vec<Listing>>,
    /// The models to publish beside the open one.
    pub companions: RwSignal<Vec<Offer>>,
    pub applying: Applying,
    /// That of saved figures, if the user has chosen.
    pub figure_width: RwSignal<Option<FigureWidth>>,
    /// Changes whenever what is stored does.
    pub stored: Trigger,
}

/// A file, and what was read from it.
pub struct Sheet {
    pub file: File,
    /// How it was read.
    pub opening: OpenTable,
    pub outline: Result<Outline, LayoutQuestion>,
}

pub struct OpenedModel {
    pub summary: Summary,
    pub file: Vec<u8>,
}

pub fn studio() -> Studio {
    expect_context()
}

pub fn cores() -> usize {
    (window().navigator().hardware_concurrency() as usize).clamp(1, MAX_WORKERS)
}

impl Studio {
    pub fn new() -> Self {
        let studio = Self {
            session_worker: StoredValue::new_local(Rc::default()),
            work: Work::new(),
            cohort: RwSignal::new(None),
            shaped: RwSignal::new(None),
            recipe: RwSignal::default(),
            exploring: Exploring::new(),
            comparing: Comparing::new(),
            importing: Importing::new(),
            review: Answered::new(),
            confirmed: RwSignal::new(None),
            workers: RwSignal::new(None),
            model: RwSignal::new(None),
            trained: StoredValue::new(None),
            draft: RwSignal::default(),
            applied: RwSignal::default(),
            listings: RwSignal::default(),
            companions: RwSignal::default(),
            applying: Applying::new(),
            figure_width: RwSignal::new(None),
            stored: Trigger::new(),
        };
        studio.review.follow(studio, move || studio.outline().map(|_| Review(studio.recipe.get())));
        studio.applying.follow(studio);
        studio.follow_wording();
        studio
    }

    pub fn session_worker(self) -> Rc<SessionWorker> {
        self.session_worker.get_value()
    }

    pub fn worker_count(self) -> usize {
        let cells = self.outline().map_or(0, |table| table.rows * table.columns.len());
        self.workers.get().unwrap_or((MAX_COPIED_CELLS / cells.max(1)).clamp(1, cores()))
    }

    pub fn outline(self) -> Option<Outline> {
        self.shaped.get().or(self.cohort.get()?.outline.clone().ok())
    }

    /// Takes a whole recipe, which fits the open table once it has shaped that.
    pub async fn set_recipe(self, recipe: Recipe) -> Result<(), String> {
        let shaped = self.shape(&recipe).await?;
        self.review.forget();
        self.confirmed.set(None);
        self.trained.set_value(None);
        self.exploring.start_over();
        self.comparing.start_over();
        self.shaped.set(shaped);
        self.recipe.set(recipe);
        Ok(())
    }

    async fn shape(self, recipe: &Recipe) -> Result<Option<Outline>, String> {
        let shape = Shape(recipe.clone());
        self.session_worker().give(Held::Shape, shape, Attachment::default(), |_| true).await
    }

    /// As [`Self::edit`], for a change that may alter the table's derived columns.
    pub async fn edit_and_reshape(self, change: impl FnOnce(&mut Recipe)) -> Result<(), String> {
        let mut recipe = self.recipe.get_untracked();
        change(&mut recipe);
        if recipe.shaping() != self.recipe.read_untracked().shaping() {
            let shaped = self.shape(&recipe).await?;
            self.review.forget();
            self.shaped.set(shaped);
        }
        self.edit(|own| *own = recipe);
        Ok(())
    }

    /// Changes the recipe, and stores it for the next time that this table is opened.
    pub fn edit(self, change: impl FnOnce(&mut Recipe)) {
        self.recipe.update(change);
        self.remember();
    }

    pub async fn save(self, store: Store, saved: Saved) {
        if store.put(&saved).await.is_none() {
            self.work.note("this browser’s storage is full or blocked, so your work will not outlast a reload. Download the model and its recipe under Publish".into());
        }
        self.stored.notify();
    }
}
