//! Reads and edits the site's own `index.html`, as Trunk writes it. This is no HTML parser.

/// The attributes that name a file.
const ADDRESSES: [&str; 5] = ["href", "src", "data-js", "data-wasm", "data-file"];

pub(crate) struct Page(pub String);

impl Page {
    pub fn new(bytes: &[u8]) -> Self {
        Self(String::from_utf8_lossy(bytes).into())
    }

    /// Every tag that starts with `<` and then `start`.
    pub fn tags<'a>(&'a self, start: &str) -> Vec<&'a str> {
        let tag = |(at, _): (usize, &str)| self.0[at..].split_inclusive('>').next();
        self.0.match_indices(&format!("<{start}")).filter_map(tag).collect()
    }

    /// Each once, as written.
    pub fn addresses(&self) -> Vec<&str> {
        let of_tag = |tag| ADDRESSES.into_iter().filter_map(move |name| attribute(tag, name));
        let mut addresses: Vec<&str> = self.tags("").into_iter().flat_map(of_tag).collect();
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    fn find_meta(&self, name: &str) -> Option<&str> {
        self.tags("meta").into_iter().find(|tag| attribute(tag, "name") == Some(name))
    }

    /// The file that plays this part.
    pub fn meta(&self, name: &str) -> Option<&str> {
        attribute(self.find_meta(name)?, "data-file")
    }

    pub fn without_meta(&self, name: &str) -> Self {
        self.with_meta_replaced(name, "").unwrap_or_else(|| Self(self.0.clone()))
    }

    pub fn with_meta_replaced(&self, name: &str, tags: &str) -> Option<Self> {
        Some(Self(self.0.replace(self.find_meta(name)?, tags)))
    }

    pub fn with_address(&self, old: &str, new: &str) -> Self {
        Self(self.0.replace(&format!("=\"{old}\""), &format!("=\"{new}\"")))
    }
}

/// A tag that names the file which plays a part.
pub(crate) fn meta_tag(part: &str, file: &str) -> String {
    format!(r#"<meta name="{part}" data-file="{file}" />"#)
}

pub(crate) fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

pub(crate) fn file_name(address: &str) -> &str {
    address.trim_start_matches("./")
}
