//! What must be known of an XLSX sheet beyond what calamine gives.

use std::io::Cursor;

use calamine::Style;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::Marks;
use super::xml::{Archive, attribute, visit};

/// Whether it shows a number as a hundred times what is stored. A quoted `%` is only a letter.
pub(super) fn is_percentage(style: &Style) -> bool {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    code.replace("\\%", "").split('"').step_by(2).any(|unquoted| unquoted.contains('%'))
}

/// `None` for a damaged file, of which calamine says what is wrong.
pub(super) fn marks(bytes: &[u8], sheet: &str) -> Option<Marks> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let id = look_up(&mut archive, "xl/workbook.xml", ["name", sheet], "id")?;
    let target = look_up(&mut archive, "xl/_rels/workbook.xml.rels", ["Id", &id], "Target")?;
    let path = target.strip_prefix('/').map_or(format!("xl/{target}"), String::from);

    let mut marks = Marks::default();
    // The cell at hand, and whether it has a formula and as yet no value.
    let (mut cell, mut lacks_value) = (BytesStart::new("c"), false);
    let mut is_in_value = false;
    visit(&mut archive, &path, |event| match event {
        Event::Start(tag) if tag.local_name().as_ref() == "v" => is_in_value = true,
        Event::End(tag) if tag.local_name().as_ref() == "v" => is_in_value = false,
        Event::Text(_) if is_in_value => lacks_value = false,
        Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
            "row"
                if attribute(tag, "hidden")
                    .is_some_and(|hidden| hidden == "1" || hidden == "true") =>
            {
                marks.hidden_rows.extend(
                    attribute(tag, "r").and_then(|row| row.parse::<u32>().ok()?.checked_sub(1)),
                );
            }
            "c" => cell = tag.clone().into_owned(),
            // A formula may have the empty text as its value.
            "f" => lacks_value = attribute(&cell, "t").is_none_or(|kind| kind != "str"),
            "mergeCell" => marks.merged.extend(attribute(tag, "ref").and_then(|range| {
                let (first, last) = range.split_once(':')?;
                Some([place(first)?, place(last)?])
            })),
            _ => {}
        },
        Event::End(tag) if lacks_value && tag.local_name().as_ref() == "c" => {
            marks.formulas_without_value.extend(attribute(&cell, "r").as_deref().and_then(place));
            lacks_value = false;
        }
        _ => {}
    })?;
    Some(marks)
}

/// The `wanted` attribute of the tag whose attribute `key` has this `value`.
fn look_up(
    archive: &mut Archive,
    path: &str,
    [key, value]: [&str; 2],
    wanted: &str,
) -> Option<String> {
    let mut found = None;
    visit(archive, path, |event| {
        if let Event::Start(tag) | Event::Empty(tag) = event
            && found.is_none()
            && attribute(tag, key).as_deref() == Some(value)
        {
            found = attribute(tag, wanted);
        }
    })?;
    found
}

/// The row and column of `B12`, from 0.
fn place(reference: &str) -> Option<[u32; 2]> {
    let (letters, row) =
        reference.split_at(reference.find(|letter: char| letter.is_ascii_digit())?);
    let digit =
        |column: u32, letter: char| column.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9);
    Some([
        row.parse::<u32>().ok()?.checked_sub(1)?,
        letters.chars().try_fold(0, digit)?.checked_sub(1)?,
    ])
}
