//! The other calculators that a published site is to hold.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_studio_worker::publishing::Companion;
use riskglass_ui::fields::tick;
use riskglass_ui::{catalogue, paragraph};

use crate::parts::{afresh, card};
use crate::state::{Studio, studio};
use crate::store::Store;

/// A model on this device, or one of this site's.
#[derive(Clone, PartialEq)]
pub struct Offer {
    fingerprint: String,
    title: String,
    detail: String,
    site_id: Option<String>,
}

impl Offer {
    pub async fn load(self) -> Result<Companion, String> {
        let file = match &self.site_id {
            Some(id) => catalogue::download(id).await?.to_vec().into(),
            None => {
                let saved = Store::Models.find(&self.fingerprint).await;
                saved.ok_or(format!("“{}” is no longer stored on this device", self.title))?.file
            }
        };
        Ok(Companion { name: self.site_id.unwrap_or(self.title), file })
    }
}

/// The ones that are ticked, but for the open model itself.
pub fn chosen(studio: Studio) -> Vec<Offer> {
    let open = studio.model.get().map(|model| model.summary.fingerprint.clone());
    let mut chosen = studio.companions.get();
    chosen.retain(|offer| Some(&offer.fingerprint) != open.as_ref());
    chosen
}

pub fn chooser() -> AnyView {
    let (studio, offers) = (studio(), RwSignal::new(Vec::new()));
    Effect::new(move || {
        studio.stored.track();
        let listings = studio.listings.get();
        spawn_local(async move {
            let mut all: Vec<Offer> = (Store::Models.all().await.into_iter().flatten())
                .map(|it| Offer {
                    fingerprint: it.key,
                    title: it.name,
                    detail: it.detail,
                    site_id: None,
                })
                .collect();
            all.retain(|offer| listings.iter().all(|it| it.fingerprint != offer.fingerprint));
            all.extend(listings.into_iter().map(|it| Offer {
                fingerprint: it.fingerprint,
                title: it.title,
                detail: it.source,
                site_id: Some(it.id),
            }));
            studio.companions.update(|chosen| chosen.retain(|offer| all.contains(offer)));
            offers.try_set(all);
        });
    });
    let choice = move |offer: Offer| {
        let (label, key) = (format!("{} ({})", offer.title, offer.detail), offer.clone());
        tick(
            label,
            move || studio.companions.read().contains(&key),
            move |is_ticked| {
                studio.companions.update(|chosen| {
                    chosen.retain(|other| *other != offer);
                    chosen.extend(is_ticked.then(|| offer.clone()));
                });
            },
        )
    };
    afresh(move || {
        let open = studio.model.get()?;
        let others =
            offers.get().into_iter().filter(|it| it.fingerprint != open.summary.fingerprint);
        let choices: Vec<AnyView> = others.map(choice).collect();
        let purpose = "The HTML file and the static site then hold these too, with a catalogue. They open on your model.";
        (!choices.is_empty()).then(|| {
            card("Add other calculators", vec![paragraph("quiet", purpose), choices.into_any()])
        })
    })
}
