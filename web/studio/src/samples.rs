//! The cohorts that come with the site. See `assets/data/NOTICE.md`.

use leptos::prelude::*;
use riskglass_studio_worker::tables::Purpose;
use riskglass_ui::host::download;

use crate::files::File;
use crate::state::Studio;
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Sample {
    pub name: &'static str,
    pub about: &'static str,
    /// Of the table and of its recipe.
    file_stem: &'static str,
    /// Keeps only the patients with these diagnoses, and says who they are.
    subset: Option<(&'static [&'static str], &'static str)>,
}

pub const SAMPLES: [Sample; 3] = [
    Sample {
        name: "SUPPORT2",
        about: "4,301 seriously ill adults, of whom 27% died in hospital.",
        file_stem: "support2",
        subset: None,
    },
    Sample {
        name: "SUPPORT2, chronic disease",
        about: "The 1,912 with four chronic diagnoses. An imbalanced cohort: 9.8% died.",
        file_stem: "support2",
        subset: Some((
            &["CHF", "COPD", "Colon Cancer", "Lung Cancer"],
            "Adults with heart failure, COPD, or colon or lung cancer",
        )),
    },
    Sample {
        name: "Indomethacin trial",
        about: "602 patients having ERCP. A small cohort: 79 had pancreatitis.",
        file_stem: "indo_rct",
        subset: None,
    },
];

impl Sample {
    pub async fn open(self, studio: Studio) -> Result<(), String> {
        let [table, recipe] = ["csv", "toml"]
            .map(|extension| download(&format!("data/{}.{extension}", self.file_stem)));
        let (table, recipe) = (table.await?.to_vec(), recipe.await?.to_vec());
        let is_kept = |line: &[u8]| {
            let mut cells = line.split(|&byte| byte == b',');
            self.subset.is_none_or(|(diagnoses, _)| {
                cells.any(|cell| diagnoses.iter().any(|name| name.as_bytes() == cell))
            })
        };
        let lines = table.split_inclusive(|&byte| byte == b'\n').enumerate();
        let kept: Vec<u8> = lines
            .filter(|&(index, line)| index == 0 || is_kept(line))
            .flat_map(|(_, line)| line)
            .copied()
            .collect();
        studio.importing.leave();
        let file = File { name: self.name.into(), bytes: kept[..].into() };
        studio.open_new_table(file, Purpose::Learn).await?;

        // Two samples have the same columns, and one's settings would misdescribe the other.
        let stored = Store::Reviews.all().await.unwrap_or_default();
        if stored.iter().all(|saved| saved.name != self.name) {
            studio.work.clear_messages();
            let mut recipe = studio.read_recipe(&recipe).await?;
            if let Some((_, population)) = self.subset {
                (recipe.about.population, recipe.examples) = (population.into(), Vec::new());
            }
            studio.recipe.set(recipe);
        }
        Ok(())
    }
}
