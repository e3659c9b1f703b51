//! The development report's wording. After a deliberate change, read the difference that the test
//! prints, and accept it by running the test with `INSTA_UPDATE=always`.

use crate::support::Folder;

/// What a reader sees, a paragraph or a table's row to a line, without the styles and the charts.
fn text_of(html: &str) -> String {
    let (mut text, mut is_hidden) = (String::new(), false);
    for (tag, content) in html.split('<').filter_map(|part| part.split_once('>')) {
        match tag.split(' ').next().unwrap_or_default() {
            "style" | "svg" => is_hidden = true,
            "/style" | "/svg" => is_hidden = false,
            "h1" | "h2" | "h3" | "p" | "li" | "tr" | "dt" | "caption" | "figcaption" | "pre" => {
                text.push('\n')
            }
            "td" | "th" | "dd" => text.push_str(" | "),
            _ => {}
        }
        if !is_hidden {
            text.push_str(content);
        }
    }
    text
}

#[test]
fn a_trained_models_report_reads_as_approved() {
    let folder = Folder::with(&["tests/fixtures/format4/trained.rgm"]);
    folder.succeed("report trained.rgm -o report.html");
    insta::assert_snapshot!("trained", text_of(&folder.text("report.html")));
}

#[test]
fn an_imported_models_report_reads_as_approved() {
    let folder = Folder::with(&["tests/fixtures/format2/imported.rgm"]);
    folder.succeed("report imported.rgm -o report.html");
    insta::assert_snapshot!("imported", text_of(&folder.text("report.html")));
}
