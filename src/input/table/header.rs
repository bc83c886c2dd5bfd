//! Finds where a table starts, and what separates its cells.

use super::number::position;

/// How many lines may stand above the table, apart from `#` comments.
const MAX_TITLE_LINES: usize = 50;

/// Spaces are tried last, because they also separate the words of a title.
const SEPARATORS: [&[u8]; 2] = [b"\t;,|", b" "];

/// The first row of a table.
pub(super) struct Start {
    /// The number of lines above it.
    pub skip: usize,
    pub separator: u8,
}

/// A column name without its case, spaces and punctuation.
pub(in crate::input) fn simplify(name: &[u8]) -> String {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(|byte| byte.to_ascii_lowercase() as char).collect()
}

/// The first line that names one of the aliases of each `required` column.
pub(super) fn find_header<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone, required: &[&[&str]]) -> Option<Start> {
    find(lines, |_, cells| {
        let names: Vec<String> = cells.iter().map(|cell| simplify(cell)).collect();
        required.iter().all(|aliases| aliases.iter().any(|alias| names.contains(&simplify(alias.as_bytes()))))
    })
}

/// The first line that opens like a BED row: a name and two coordinates.
pub(super) fn find_bed_row<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Start> {
    find(lines, |line, cells| match cells {
        [_, start, end, ..] if !line.starts_with(b"#") => {
            position(start).zip(position(end)).is_some_and(|(s, e)| s <= e)
        }
        _ => false,
    })
}

fn find<'a>(
    lines: impl Iterator<Item = &'a [u8]> + Clone,
    is_start: impl Fn(&[u8], &[&[u8]]) -> bool,
) -> Option<Start> {
    SEPARATORS.iter().find_map(|separators| {
        let mut titles = 0;
        let candidates = lines.clone().enumerate().take_while(|(_, line)| {
            titles += usize::from(!line.starts_with(b"#"));
            titles <= MAX_TITLE_LINES
        });
        candidates.into_iter().find_map(|(skip, line)| {
            let split = |&separator: &u8| {
                let cells = line.split(|&byte| byte == separator || (separator == b' ' && byte == b'\t'));
                let cells: Vec<&[u8]> = cells.map(unquote).filter(|cell| !cell.is_empty()).collect();
                is_start(line, &cells).then_some(Start { skip, separator })
            };
            // A table of one column has no separator. A tab is then assumed, since a cell is least likely to hold one.
            let shown = separators.iter().filter(|separator| line.contains(separator)).find_map(split);
            shown.or_else(|| split(&b'\t'))
        })
    })
}

fn unquote(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).unwrap_or(cell)
}
