//! The calculator as one HTML file. Styles and the script go inline, allowed by their hashes, and
//! every other file becomes a `data:` address. Its policy allows no network request at all.

use base64::prelude::{BASE64_STANDARD, Engine};
use riskglass_core::model::Listing;
use sha2::{Digest, Sha256};

use crate::page::{Page, attribute, file_name, meta_tag};
use crate::{Export, ExportError, PAGE, file, media_type};

/// Follows wasm-bindgen's module, in the place of `start.js`.
const START: &str = r#"
__wbg_init({ module_or_path: document.querySelector("script[data-wasm]").dataset.wasm }).catch((error) => {
  const text = `riskglass could not start. It needs a browser from 2023 or later. (${error.message})`;
  Object.assign(document.getElementById("loading"), { role: "alert", textContent: text });
});
"#;

impl Export {
    pub fn single_file(&self) -> Result<String, ExportError> {
        let lacks = |what: &str| ExportError::Incomplete(what.into());
        // One file needs no service worker, and cannot fetch the other models.
        let tag = |id: &String| meta_tag(&format!("model-{id}"), &Listing::file_name(id));
        let other_models: String = self.ids[1..].iter().map(tag).collect();
        let page = Page::new(file(&self.files, PAGE)?).with_meta_replaced("offline", &other_models);
        let page = page.ok_or_else(|| lacks("service worker"))?;
        let text = |tag: &str, name: &str| {
            let address = attribute(tag, name).ok_or_else(|| lacks(name))?;
            file(&self.files, file_name(address)).map(String::from_utf8_lossy)
        };
        let only = |start: &str| page.tags(start).pop().ok_or_else(|| lacks(start));
        let (script_tag, policy_tag) = (only("script")?, only("meta http-equiv")?);

        let mut html = page.0.clone();
        let mut styles = String::new();
        for link in
            page.tags("link").into_iter().filter(|link| attribute(link, "rel") != Some("icon"))
        {
            if attribute(link, "rel") == Some("stylesheet") {
                styles += &text(link, "href")?;
            }
            html = html.replace(link, "");
        }
        let wasm = attribute(script_tag, "data-wasm").ok_or_else(|| lacks("wasm"))?;
        let opening = format!("<script type=\"module\" data-wasm=\"{wasm}\">");
        let mut inlined = Page(html.replace(script_tag, &opening));
        for address in inlined.addresses().into_iter().map(String::from).collect::<Vec<_>>() {
            let bytes = BASE64_STANDARD.encode(file(&self.files, file_name(&address))?);
            inlined = inlined
                .with_address(&address, &format!("data:{};base64,{bytes}", media_type(&address)));
        }

        // A browser hashes the text after it has made the line ends alike.
        let [script, styles] = [text(script_tag, "data-js")?.into_owned() + START, styles]
            .map(|text| text.replace("\r\n", "\n"));
        let [script_hash, style_hash] =
            [&script, &styles].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        let policy = format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
             script-src 'sha256-{script_hash}' 'wasm-unsafe-eval'; style-src 'sha256-{style_hash}'; \
             worker-src blob:; connect-src data:; img-src data:; base-uri 'none'; form-action 'none'\" />"
        );
        let ending = format!("{script}</script><style>{styles}</style>");
        Ok(inlined.0.replacen(policy_tag, &policy, 1).replacen("</script>", &ending, 1))
    }
}
