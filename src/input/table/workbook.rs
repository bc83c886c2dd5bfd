//! Excel workbooks, as the text that a table is read from.

use std::io::{Read, Seek};

use calamine::{Data, Reader, Xlsx, XlsxError};

use crate::input::Fault;

/// Far above any sample sheet. A few cells far apart make a great deal of text.
const MAX_BYTES: usize = 64 << 20;

/// The first worksheet as tab-separated text, with a line per row.
pub(super) fn as_text(file: impl Read + Seek) -> Result<Vec<u8>, Fault> {
    let unreadable = |cause: XlsxError| {
        Fault::Layout(format!("this is no workbook that can be read ({cause}); save it as .xlsx or CSV"))
    };
    let mut workbook = Xlsx::new(file).map_err(unreadable)?;
    let first = workbook.sheet_names().into_iter().next().ok_or(Fault::Empty)?;
    let mut cells = workbook.worksheet_cells_reader(&first).map_err(unreadable)?;
    let (mut text, mut at) = (Vec::new(), (0, 0));
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        let value = match Data::from(cell.get_value().clone()) {
            Data::Empty => continue,
            Data::DateTime(time) if time.is_datetime() => {
                let (year, month, day, ..) = time.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02}")
            }
            value => value.to_string(),
        };
        let (lines, tabs) = (row.saturating_sub(at.0), column.saturating_sub(if row > at.0 { 0 } else { at.1 }));
        if text.len() + lines as usize + tabs as usize + value.len() > MAX_BYTES {
            return Err(Fault::Limit { limit: MAX_BYTES, what: "bytes in a worksheet" });
        }
        text.extend(std::iter::repeat_n(b'\n', lines as usize).chain(std::iter::repeat_n(b'\t', tabs as usize)));
        text.extend(format!("\"{}\"", value.replace('"', "\"\"")).bytes());
        at = (row, column);
    }
    text.push(b'\n');
    Ok(text)
}
