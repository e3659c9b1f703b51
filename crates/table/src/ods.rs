//! What must be known of an OpenDocument spreadsheet beyond what calamine gives.

use std::io::{BufReader, Cursor};

use quick_xml::events::{BytesStart, Event};

use crate::TableError;

/// calamine holds every cell up to the furthest, empty or not, in over 50 bytes each.
const MAX_CELLS: usize = 20_000_000;

/// Refuses a sheet that would take too much memory to open. Any other kind of file passes.
pub(crate) fn check_extent(bytes: &[u8]) -> Result<(), TableError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let Ok(content) = archive.by_name("content.xml") else { return Ok(()) };
    let (mut reader, mut buffer) =
        (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    // The rows and the columns of this row so far, and the most columns up to a value.
    let (mut rows, mut columns, mut width) = (0_usize, 0_usize, 0);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().as_ref() {
                "table" => (rows, width) = (0, 0),
                "table-row" => {
                    (rows, columns) =
                        (rows.saturating_add(count(&tag, "table:number-rows-repeated")), 0)
                }
                "table-cell" | "covered-table-cell" => {
                    columns = columns.saturating_add(count(&tag, "table:number-columns-repeated"));
                    if matches!(tag.try_get_attribute("office:value-type"), Ok(Some(_))) {
                        width = width.max(columns);
                        if rows.saturating_mul(width) > MAX_CELLS {
                            return Err(TableError::TooManyCells(MAX_CELLS));
                        }
                    }
                }
                _ => {}
            },
            // calamine says what is wrong with a damaged file.
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn count(tag: &BytesStart, name: &str) -> usize {
    let stated = tag.try_get_attribute(name).ok().flatten();
    stated.and_then(|it| it.value.parse().ok()).unwrap_or(1)
}
