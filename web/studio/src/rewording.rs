//! Words that are changed after training reach the model, which need not be trained again.

use leptos::prelude::*;
use riskglass_studio_worker::publishing::Reword;
use riskglass_study::Recipe;

use crate::state::Studio;
use crate::store::Store;

/// The model that was last trained on the open table.
#[derive(Clone)]
pub struct Trained {
    pub recipe: Recipe,
    pub fingerprint: String,
}

impl Studio {
    /// Rewords the open model whenever the recipe differs from its own in words alone.
    pub fn follow_wording(self) {
        let (sender, changes) = async_channel::bounded(1);
        Effect::new(move || {
            self.recipe.track();
            sender.force_send(()).ok();
        });
        leptos::task::spawn_local(async move {
            while changes.recv().await.is_ok() {
                if let Err(problem) = self.reword().await {
                    self.work
                        .note(format!("the model could not be given the new wording: {problem}"));
                }
            }
        });
    }

    async fn reword(self) -> Result<(), String> {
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
        let file = self.session_worker().ask(Reword(recipe.clone())).await?;
        self.keep_trained(&file, recipe).await?;
        if self
            .trained
            .read_value()
            .as_ref()
            .is_some_and(|now| now.fingerprint != trained.fingerprint)
        {
            Store::Models.delete(&trained.fingerprint).await;
            self.stored.notify();
        }
        Ok(())
    }

    pub async fn keep_trained(self, file: &[u8], recipe: Recipe) -> Result<(), String> {
        self.keep_model(file).await?;
        self.trained.set_value(Some(Trained {
            recipe,
            fingerprint: riskglass_core::model::file::fingerprint(file),
        }));
        // Its words may have been changed while it was being made.
        self.recipe.notify();
        Ok(())
    }
}
