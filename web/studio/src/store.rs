//! What outlasts a reload, in IndexedDB: model files and recipes. Never a patient's row.
//!
//! Both are stored in their own formats, which every later release reads.

use idb::builder::{DatabaseBuilder, ObjectStoreBuilder};
use idb::{Database, KeyPath, ObjectStore, TransactionMode};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::JsValue;

const DATABASE: &str = "riskglass";
const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    /// By fingerprint.
    Models,
    /// Recipes as TOML, by fingerprints of their table.
    Reviews,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub key: String,
    pub name: String,
    pub detail: String,
    /// Milliseconds since 1970.
    pub time: f64,
    pub file: ByteBuf,
}

impl Saved {
    pub fn new(key: &str, name: &str, detail: String, file: &[u8]) -> Self {
        Self {
            key: key.into(),
            name: name.into(),
            detail,
            time: js_sys::Date::now(),
            file: ByteBuf::from(file),
        }
    }
}

impl Store {
    fn name(self) -> &'static str {
        match self {
            Self::Models => "models",
            Self::Reviews => "reviews",
        }
    }

    /// Newest first.
    pub async fn all(self) -> Option<Vec<Saved>> {
        let transaction =
            open().await?.transaction(&[self.name()], TransactionMode::ReadOnly).ok()?;
        let values =
            transaction.object_store(self.name()).ok()?.get_all(None, None).ok()?.await.ok()?;
        let mut all: Vec<Saved> = values
            .into_iter()
            .filter_map(|value| serde_wasm_bindgen::from_value(value).ok())
            .collect();
        all.sort_by(|a, b| b.time.total_cmp(&a.time));
        Some(all)
    }

    pub async fn find(self, key: &str) -> Option<Saved> {
        self.all().await?.into_iter().find(|saved| saved.key == key)
    }

    /// `None` if the browser would not store it.
    pub async fn put(self, saved: &Saved) -> Option<()> {
        let value = serde_wasm_bindgen::to_value(saved).ok()?;
        self.change(|store| store.put(&value, None).map(drop)).await
    }

    pub async fn delete(self, key: &str) -> Option<()> {
        self.change(|store| store.delete(JsValue::from(key)).map(drop)).await
    }

    async fn change(self, edit: impl FnOnce(ObjectStore) -> Result<(), idb::Error>) -> Option<()> {
        let transaction =
            open().await?.transaction(&[self.name()], TransactionMode::ReadWrite).ok()?;
        transaction.object_store(self.name()).and_then(edit).ok()?;
        transaction.commit().ok()?.await.ok()?.is_committed().then_some(())
    }
}

async fn open() -> Option<Database> {
    let store = |store: Store| {
        ObjectStoreBuilder::new(store.name()).key_path(Some(KeyPath::new_single("key")))
    };
    let builder = DatabaseBuilder::new(DATABASE).version(VERSION);
    builder
        .add_object_store(store(Store::Models))
        .add_object_store(store(Store::Reviews))
        .build()
        .await
        .ok()
}
