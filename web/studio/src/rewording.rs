//! Words that are changed after training reach the model, which need not be trained again.
//!
//! They are edited in the open table's recipe, or under Publish in a draft of the open model's own.

use leptos::prelude::*;
use riskglass_core::model::file::fingerprint;
use riskglass_studio_worker::publishing::Reword;
use riskglass_study::Recipe;
use riskglass_worker::Summary;

use crate::state::Studio;
use crate::store::Store;

/// The model that was last trained on the open table.
#[derive(Clone)]
pub struct Trained {
    pub recipe: Recipe,
    pub fingerprint: String,
}

/// The words and the threshold that a model is to have.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub recipe: Recipe,
    pub threshold: f64,
}

impl Studio {
    pub fn follow_wording(self) {
        let (sender, changes) = async_channel::bounded(1);
        Effect::new(move || {
            self.recipe.track();
            self.draft.track();
            sender.force_send(()).ok();
        });
        leptos::task::spawn_local(async move {
            while changes.recv().await.is_ok() {
                if let Err(problem) = self.apply_draft().await.and(self.apply_recipe().await) {
                    self.work
                        .note(format!("the model could not be given the new wording: {problem}"));
                }
            }
        });
    }

    /// Starts the draft afresh, unless `model` was made from it.
    pub fn draft_from(self, model: &Summary) -> Result<(), String> {
        if self.applied.read_untracked().1 != model.fingerprint {
            let recipe = Recipe::wording_of(&model.card, &model.inputs)
                .map_err(|error| error.to_string())?;
            let draft = Draft { recipe, threshold: model.threshold };
            self.applied.set((draft.clone(), model.fingerprint.clone()));
            self.draft.set(draft);
        }
        Ok(())
    }

    /// Whether the open model has yet to get an edit.
    pub fn is_rewording(self) -> bool {
        let (applied, fingerprint) = &*self.applied.read();
        *self.draft.read() != *applied
            || self
                .model
                .read()
                .as_ref()
                .is_some_and(|open| open.summary.fingerprint != *fingerprint)
    }

    async fn apply_draft(self) -> Result<(), String> {
        let (draft, (applied, earlier)) =
            (self.draft.get_untracked(), self.applied.get_untracked());
        if draft == applied {
            return Ok(());
        }
        let threshold = Some(draft.threshold).filter(|&threshold| threshold != applied.threshold);
        let file =
            self.session_worker().ask(Reword { recipe: draft.recipe.clone(), threshold }).await?;
        // The table's recipe follows, so that training again loses nothing.
        if let Some(mut trained) = self.trained.get_value().filter(|it| it.fingerprint == earlier) {
            let follow = |recipe: &mut Recipe| {
                recipe.take_wording(&draft.recipe);
                if let Some(threshold) = threshold {
                    recipe.set_threshold(threshold);
                }
            };
            follow(&mut trained.recipe);
            self.edit(follow);
            self.trained.set_value(Some(Trained { fingerprint: fingerprint(&file), ..trained }));
        }
        self.applied.set((draft, fingerprint(&file)));
        self.keep_model(&file).await?;
        self.forget_earlier(&earlier, &file).await;
        Ok(())
    }

    /// Rewords the open model if the table's recipe differs from its own in words alone.
    async fn apply_recipe(self) -> Result<(), String> {
        let (Some(trained), Some(model)) = (self.trained.get_value(), self.model.get_untracked())
        else {
            return Ok(());
        };
        let recipe = self.recipe.get_untracked();
        if model.summary.fingerprint != trained.fingerprint
            || recipe == trained.recipe
            || recipe.without_wording() != trained.recipe.without_wording()
        {
            return Ok(());
        }
        let file =
            self.session_worker().ask(Reword { recipe: recipe.clone(), threshold: None }).await?;
        self.keep_trained(&file, recipe).await?;
        self.forget_earlier(&trained.fingerprint, &file).await;
        Ok(())
    }

    /// The reworded model's `file` takes the place of the one that was stored.
    async fn forget_earlier(self, earlier: &str, file: &[u8]) {
        if earlier != fingerprint(file) {
            Store::Models.delete(earlier).await;
            self.stored.notify();
        }
    }

    pub async fn keep_trained(self, file: &[u8], recipe: Recipe) -> Result<(), String> {
        self.keep_model(file).await?;
        self.trained.set_value(Some(Trained { recipe, fingerprint: fingerprint(file) }));
        // Its words may have been changed while it was being made.
        self.recipe.notify();
        Ok(())
    }
}
