//! The files around the page, and the messages between its parts.
//!
//! `index.html` gives each file's address: relative on a site, and `data:` in a single HTML file.
//! The site, Studio and `start.js` are separate programs, which speak through events on the window.

use std::time::Duration;

use js_sys::{Array, Uint8Array};
use leptos::ev::Custom;
use leptos::prelude::{document, set_timeout, window, window_event_listener};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, CustomEvent, CustomEventInit, HtmlElement, RequestCache, RequestInit,
    Response, Storage, Url,
};

const SHOW_MODEL: &str = "riskglass-model";
const SHOWN_MODEL: &str = "model";
const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(60);

/// The file that plays this part, if the page has one.
pub fn address(part: &str) -> Option<String> {
    attribute(&format!("meta[name='{part}']"), "data-file")
}

pub fn icon() -> Option<String> {
    attribute("link[rel=icon]", "href")
}

pub(crate) fn attribute(selector: &str, name: &str) -> Option<String> {
    document().query_selector(selector).ok()??.get_attribute(name)
}

/// Starts at once. These names stay the same between deployments, so the host is always asked
/// whether a cached copy is current.
pub fn download(name: &str) -> impl Future<Output = Result<Uint8Array, String>> + use<> {
    let options = RequestInit::new();
    options.set_cache(RequestCache::NoCache);
    let (request, name) =
        (JsFuture::from(window().fetch_with_str_and_init(name, &options)), name.to_owned());
    async move {
        let failed = |_| format!("the file {name} could not be downloaded; check the connection");
        let response: Response = request.await.map_err(failed)?.unchecked_into();
        if !response.ok() {
            return Err(format!("the server answered {} when asked for {name}", response.status()));
        }
        Ok(Uint8Array::new(
            &JsFuture::from(response.array_buffer().map_err(failed)?).await.map_err(failed)?,
        ))
    }
}

pub(crate) fn blob_url(parts: &Array, media_type: &str) -> Option<String> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Url::create_object_url_with_blob(
        &Blob::new_with_u8_array_sequence_and_options(parts, &options).ok()?,
    )
    .ok()
}

/// Hands the user a file.
pub fn save(name: &str, bytes: &[u8], media_type: &str) -> Option<()> {
    let url = blob_url(&Array::of1(&Uint8Array::from(bytes)), media_type)?;
    save_url(name, &url)?;
    // Safari reads the address only once the user has agreed to the download.
    set_timeout(move || drop(Url::revoke_object_url(&url)), DOWNLOAD_PATIENCE);
    Some(())
}

pub(crate) fn save_url(name: &str, url: &str) -> Option<()> {
    let link: HtmlElement = document().create_element("a").ok()?.unchecked_into();
    link.set_attribute("href", url).and(link.set_attribute("download", name)).ok()?;
    link.click();
    Some(())
}

fn tell(event: &str, detail: &JsValue) {
    let options = CustomEventInit::new();
    options.set_detail(detail);
    CustomEvent::new_with_event_init_dict(event, &options)
        .and_then(|event| window().dispatch_event(&event))
        .ok();
}

/// Tells `start.js` that what has been loaded works, so that it may be kept for use offline.
pub fn announce_ready() {
    tell("riskglass-ready", &JsValue::NULL);
}

/// Has `start.js` keep every model for use offline.
pub fn keep_all_offline() {
    tell("riskglass-keep-all", &JsValue::NULL);
}

/// Hears whether that worked, then and on each later visit.
pub fn on_kept_all(report: impl Fn(bool) + 'static) {
    window_event_listener(Custom::<CustomEvent>::new("riskglass-kept-all"), move |event| {
        report(event.detail().is_truthy());
    });
}

pub fn load_studio() {
    tell("riskglass-studio", &JsValue::NULL);
}

/// Has the site's pages show a model, given with its fingerprint, or else the site's own.
pub fn show_model(model: Option<(&str, &[u8])>) {
    keep_for_tab(SHOWN_MODEL, model.map(|(fingerprint, _)| fingerprint));
    tell(SHOW_MODEL, &model.map_or(JsValue::NULL, |(_, file)| Uint8Array::from(file).into()));
}

pub fn on_show_model(show: impl Fn(Option<Uint8Array>) + 'static) {
    window_event_listener(Custom::<CustomEvent>::new(SHOW_MODEL), move |event| {
        show(event.detail().dyn_into().ok())
    });
}

/// The fingerprint of the model that Studio last had this tab show.
pub fn shown_model() -> Option<String> {
    address("studio").and(kept_for_tab(SHOWN_MODEL))
}

/// Keeps text across a reload of this tab, or forgets it. Never a patient's value.
pub fn keep_for_tab(name: &str, text: Option<&str>) {
    let Some((storage, key)) = tab_storage(name) else { return };
    text.map_or_else(|| storage.remove_item(&key), |text| storage.set_item(&key, text)).ok();
}

pub fn kept_for_tab(name: &str) -> Option<String> {
    let (storage, key) = tab_storage(name)?;
    storage.get_item(&key).ok()?
}

/// Several sites can share an origin, so the key has this one's folder.
fn tab_storage(name: &str) -> Option<(Storage, String)> {
    let path = window().location().pathname().ok()?;
    Some((
        window().session_storage().ok()??,
        format!("riskglass.{name} {}", path.trim_end_matches("index.html")),
    ))
}

/// Puts one content on the clipboard in several forms, each after its media type.
pub async fn copy(forms: &[(&str, &str)]) -> Option<()> {
    let (clipboard, record) = (window().navigator().clipboard(), js_sys::Object::new());
    // A page that is served over plain HTTP has none.
    (!clipboard.is_undefined()).then_some(())?;
    for &(media_type, content) in forms {
        js_sys::Reflect::set(&record, &media_type.into(), &content.into()).ok()?;
    }
    let item =
        web_sys::ClipboardItem::new_with_record_from_str_to_str_promise(record.unchecked_ref())
            .ok()?;
    JsFuture::from(clipboard.write(&Array::of1(&item))).await.ok().map(drop)
}
